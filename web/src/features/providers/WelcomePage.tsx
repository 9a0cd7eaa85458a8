import { useNavigate } from "react-router";
import { Page, Section } from "@/components/Page";
import { ProviderForm } from "./ProviderForm";

/** The one step between choosing a password and adding files. */
export default function WelcomePage() {
  const navigate = useNavigate();
  const next = () => navigate("/knowledge", { replace: true });
  return (
    <Page title="One more step" description="Then you can add your documents." width={720}>
      <Section
        title="Connect a model"
        description="Written answers need a language model. Search works without, so you can also do this later."
      >
        <ProviderForm
          onDone={next}
          onCancel={next}
          submitLabel="Connect"
          cancelLabel="Skip for now"
        />
      </Section>
    </Page>
  );
}
