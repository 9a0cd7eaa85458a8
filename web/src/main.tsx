import "@fontsource-variable/inter/index.css";
import "@mantine/core/styles.css";
import "@mantine/dropzone/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/global.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { LucideProvider } from "lucide-react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { queryClient } from "./api/client";
import { router } from "./shell/router";
import { cssVariables, theme } from "./shell/theme";

// The content security policy admits only the style elements that carry this response's nonce.
const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
setNonce(nonce);

createRoot(document.getElementById("root")!).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={cssVariables}
    defaultColorScheme="auto"
    getStyleNonce={() => nonce}
  >
    <LucideProvider size={16} strokeWidth={1.9}>
      <QueryClientProvider client={queryClient}>
        {/* Pages keep state in the address, so they must see every change of it, at once. */}
        <RouterProvider router={router} useTransitions={false} />
        <Notifications position="bottom-left" limit={3} containerWidth={360} />
      </QueryClientProvider>
    </LucideProvider>
  </MantineProvider>,
);
