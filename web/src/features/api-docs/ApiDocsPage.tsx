import { Button, Code, useComputedColorScheme } from "@mantine/core";
import { Download } from "lucide-react";
import { useEffect, useRef } from "react";
import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import "swagger-ui-dist/swagger-ui.css";
import { Page } from "@/components/Page";
import "./swagger.css";

const SCHEMA = "/openapi.json";

export default function ApiDocsPage() {
  const host = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  useEffect(() => {
    SwaggerUI({
      domNode: host.current,
      url: SCHEMA,
      tagsSorter: "alpha",
      docExpansion: "none",
      defaultModelsExpandDepth: -1,
      validatorUrl: null, // It would send the schema's address to an outside service.
    });
  }, []);
  useEffect(() => {
    document.documentElement.classList.toggle("dark-mode", dark);
    return () => document.documentElement.classList.remove("dark-mode");
  }, [dark]);

  return (
    <Page
      title="API reference"
      description={
        <>
          Calls tried here run as you. Programs send <Code>Authorization: Bearer</Code> and an API
          token.
        </>
      }
      actions={
        <Button component="a" href={SCHEMA} download variant="default" leftSection={<Download />}>
          OpenAPI schema
        </Button>
      }
    >
      <div ref={host} className="api-docs" />
    </Page>
  );
}
