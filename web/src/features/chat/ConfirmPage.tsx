import { Alert } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "react-router";
import { api, byId, dataOf, useApi, type Schemas } from "@/api/client";
import { ConfirmationCard } from "@/chat/ConfirmationCard";
import { Page } from "@/components/Page";
import { Failure, Loaded } from "@/components/states";

/** Where a write asked for outside the app is confirmed. */
export default function ConfirmPage() {
  const id = useSearchParams()[0].get("token") || "none";
  return (
    <Page
      title="Confirm an action"
      description="A program has asked to do this in your name."
      width={680}
    >
      <Loaded
        query={useApi("get", "/ai/chat/tools/confirm/{id}", byId(id), { staleTime: "static" })}
      >
        {(card) => <Answer key={card.id} card={card} />}
      </Loaded>
    </Page>
  );
}

function Answer({ card }: { card: Schemas["ConfirmationCard"] }) {
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: (approved: boolean) =>
      dataOf(api.POST("/ai/chat/tools/confirm", { body: { id: card.id, approved } })),
  });
  if (!data) {
    return (
      <>
        <ConfirmationCard card={card} busy={isPending} onAnswer={(approved) => mutate(approved)} />
        {error && <Failure error={error} />}
      </>
    );
  }
  // Most tools answer in JSON, which is for the program that asked.
  const isData = data.outcome === "success" && data.message.startsWith("{");
  const color = {
    success: "green",
    failed: "red",
    denied: "red",
    pending: "yellow",
    canceled: "gray",
  };
  return (
    <>
      <Alert color={color[data.outcome]}>
        {isData ? `Done. ${card.preview.summary}.` : data.message}
      </Alert>
      {data.confirmation && <Answer card={data.confirmation} />}
    </>
  );
}
