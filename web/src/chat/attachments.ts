import { notifyFailed } from "@/lib/notify";
import type { Attachment, Chat } from "./Chat";

// The most that a server can be set to take. It says so itself if its limit is lower, but past
// this it would only drop the connection.
const MAX_FILES = 10;
const MAX_BYTES = 40 * 1024 * 1024;

export async function attach(chat: Chat, files: File[]) {
  for (const file of files) {
    const { attachments } = chat.state;
    const bytes = attachments.reduce((sum, { data }) => sum + data.length * 0.75, file.size);
    if (attachments.length === MAX_FILES || bytes > MAX_BYTES) {
      return notifyFailed(
        `${file.name} does not fit into this message. Add it as a source instead.`,
      );
    }
    await read(file).then(
      (attachment) => chat.set({ attachments: [...chat.state.attachments, attachment] }),
      () => notifyFailed(`${file.name} could not be read.`),
    );
  }
}

function read(file: File) {
  return new Promise<Attachment>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, data: String(reader.result).replace(/^.*,/, "") });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
