import { Text, TextInput } from "@mantine/core";
import { Copy, EyeOff } from "lucide-react";
import type { NavigateFunction } from "react-router";
import { api, dataOf, type Schemas } from "@/api/client";
import { reported } from "@/chat/changes";
import type { Actions } from "@/components/ActionMenu";
import { confirmAction, deleteAction, openForm } from "@/components/dialogs";
import { requestPublication } from "@/features/approvals/actions";
import { saveUnsaved } from "@/lib/unsaved";
import { at, type Agent } from "./api";

const DELETED_WITH_IT =
  "Its revisions, its approval trail, its test runs and everyone’s conversations with it are " +
  "deleted for good, with their analytics and evaluations. Its test suites stay, and then test " +
  "only the project’s search. To keep all that, unpublish it instead.";

export function promote(agent: Agent, number: number, to: Schemas["Promotion"]["to"]) {
  const call = api.POST("/project/{projectId}/agents/{agentId}/revisions/{number}/promote", {
    ...at(agent, { number }),
    body: { to },
  });
  return reported("agent.updated", agent.name, call);
}

export function publish(agent: Agent, number: number, needsApproval?: boolean) {
  if (needsApproval) return requestPublication(agent, number);
  openForm({
    title: `Publish revision ${number}?`,
    initial: {},
    fields: () => <Text size="sm">From now on it answers every member of this project.</Text>,
    submit: () => promote(agent, number, "published"),
    submitLabel: "Publish",
    done: "Published",
  });
}

/** Unsaved edits are in no revision yet, so they are saved first. */
export function saveAndPublish(agent: Agent, needsApproval: boolean) {
  openForm({
    title: "Save your edits first?",
    initial: {},
    fields: () => <Text size="sm">Only what is saved can be published.</Text>,
    submit: async () => {
      await saveUnsaved();
      const saved = await dataOf(api.GET("/project/{projectId}/agents/{agentId}", at(agent)));
      publish(saved, saved.latest!, needsApproval);
    },
    submitLabel: "Save and continue",
  });
}

export function revert(agent: Agent, number: number) {
  const path = "/project/{projectId}/agents/{agentId}/revisions/{number}/revert";
  confirmAction({
    title: `Revert to revision ${number}?`,
    message: "A copy of it becomes the new draft. What is published stays as it is.",
    label: "Revert",
    run: () => reported("agent.updated", agent.name, api.POST(path, at(agent, { number }))),
  });
}

export function agentActions(agent: Agent, navigate: NavigateFunction): Actions {
  const { name, published } = agent;
  const clone = () =>
    openForm({
      title: `Clone ${name}`,
      initial: { name: `${name} (copy)` },
      fields: (field) => <TextInput label="Name" required data-autofocus {...field("name")} />,
      submit: async (body) => {
        const call = api.POST("/project/{projectId}/agents/{agentId}/clone", {
          ...at(agent),
          body,
        });
        const copy = await dataOf(reported("agent.created", body.name, call));
        await navigate(`/agents/${copy.id}?tab=edit`);
      },
      submitLabel: "Clone",
    });
  const unpublish = (number: number) =>
    confirmAction({
      title: `Unpublish ${name}?`,
      message: "Only editors can then talk to it, until a new revision is published.",
      label: "Unpublish",
      run: () => promote(agent, number, "archived"),
    });
  const remove = async () => {
    const call = api.DELETE("/project/{projectId}/agents/{agentId}", at(agent));
    await reported("agent.deleted", name, call);
    await navigate("/agents", { flushSync: true });
  };
  return [
    { label: "Clone", icon: Copy, run: clone },
    published !== null && { label: "Unpublish", icon: EyeOff, run: () => unpublish(published) },
    deleteAction(name, DELETED_WITH_IT, remove),
  ];
}
