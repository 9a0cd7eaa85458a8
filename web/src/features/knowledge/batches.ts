const REFS_PER_REQUEST = 1000;

/** Sends a selection of any size in the portions that the server takes, and collects the answers. */
export async function inBatches<Answer>(refs: string[], send: (refs: string[]) => Promise<Answer>) {
  const answers: Answer[] = [];
  for (let start = 0; start < refs.length; start += REFS_PER_REQUEST) {
    answers.push(await send(refs.slice(start, start + REFS_PER_REQUEST)));
  }
  return answers;
}
