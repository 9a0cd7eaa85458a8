/** The files that this tab has yet to hand to the server. From then on the server tracks them. */
import pLimit from "p-limit";
import { API, refresh, type Schemas } from "@/api/client";
import { reportChange } from "@/chat/changes";
import { count } from "@/lib/format";
import { messageOf, notifyDone } from "@/lib/notify";
import { Store } from "@/lib/Store";

export interface Upload {
  id: number;
  projectId: string;
  /** The source that it replaces. */
  ref?: string;
  file: File;
  fields: [string, string][];
  /** The fraction sent, once sending has begun. */
  sent?: number;
  refusal?: string;
}

// A browser has six connections to a server, and the rest of the app needs some.
const limit = pLimit(3);
// The server has the same limit, but a browser hears its refusal only after sending everything.
const MAX_MEGABYTES = 500;
const HIDDEN = /(^|\/)(\.|~\$|__MACOSX\/|(thumbs\.db|desktop\.ini)$)/i;
let made = 0;

export const uploads = new Store({ all: [] as Upload[] });

addEventListener("beforeunload", (event) => {
  if (uploads.state.all.some((upload) => !upload.refusal)) event.preventDefault();
});

/** Files from a dropped or chosen folder keep their place in it, below `into`. */
export function addFiles(
  projectId: string,
  files: (File & { path?: string })[],
  { into = "/", readers = [] as string[] } = {},
) {
  const pathOf = (file: (typeof files)[number]) =>
    (file.webkitRelativePath || file.path || file.name).replace(/^\.?\//, "");
  const wanted = files.filter((file) => !HIDDEN.test(pathOf(file)));
  if (wanted.length < files.length) {
    notifyDone(`Skipped ${count(files.length - wanted.length, "hidden or system file")}.`);
  }
  enqueue(
    wanted.map((file) => ({
      projectId,
      file,
      fields: [
        ["folder", `${into}/${pathOf(file).slice(0, -file.name.length)}`],
        ...readers.map((reader): [string, string] => ["readers", reader]),
      ],
    })),
  );
}

export function replaceFile(projectId: string, { ref }: Schemas["SourceView"], file: File) {
  enqueue([{ projectId, ref, file, fields: [] }]);
}

export function retryUpload(upload: Upload) {
  forget([upload]);
  enqueue([{ ...upload, sent: undefined, refusal: undefined }]);
}

/** Drops refusals, and files that have not started. */
export function forget(unwanted: Upload[]) {
  const ids = new Set(unwanted.map(({ id }) => id));
  uploads.set({ all: uploads.state.all.filter(({ id }) => !ids.has(id)) });
}

function enqueue(requests: Omit<Upload, "id">[]) {
  const added = requests.map((request) => ({ ...request, id: ++made }));
  uploads.set({ all: [...uploads.state.all, ...added] });
  for (const upload of added) void limit(run, upload);
}

async function run(upload: Upload) {
  if (!uploads.state.all.some(({ id }) => id === upload.id)) return;
  const update = (changes: Partial<Upload>) =>
    uploads.set({
      all: uploads.state.all.map((old) => (old.id === upload.id ? { ...old, ...changes } : old)),
    });
  try {
    if (upload.file.size > MAX_MEGABYTES * 2 ** 20) {
      throw new Error(`The file is larger than ${MAX_MEGABYTES} MB. Split it into parts.`);
    }
    update({ sent: 0 });
    const { ref } = await send(upload, (sent) => update({ sent }));
    reportChange(upload.ref ? "knowledge.updated" : "knowledge.created", {
      ref,
      name: upload.file.name,
    });
    // While more are on their way, the page's own polling shows them.
    if (limit.pendingCount === 0) await refresh();
    forget([upload]);
  } catch (error) {
    update({ refusal: messageOf(error) });
  }
}

/** Not `fetch`, which cannot tell how much has been sent. */
function send({ projectId, ref, file, fields }: Upload, onSent: (fraction: number) => void) {
  const form = new FormData();
  for (const [name, value] of [...fields, ["file", file] as const]) form.append(name, value);
  const address = `${API}/project/${projectId}/knowledgeSpecifications/file`;
  const request = new XMLHttpRequest();
  request.open(ref ? "PUT" : "POST", ref ? `${address}/${ref}` : address);
  return new Promise<Schemas["Progress"]>((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
    request.onprogress = () => {
      const [line, rest] = request.responseText.split("\n", 2);
      if (request.status !== 200 || rest === undefined) return;
      // The first line means that it is queued. Following it further would hold a connection.
      resolve(JSON.parse(line!));
      request.abort();
    };
    request.onloadend = () => reject(new Error(refusalOf(request)));
    request.send(form);
  });
}

function refusalOf(request: XMLHttpRequest): string {
  if (request.getResponseHeader("Content-Type")?.startsWith("application/json")) {
    return JSON.parse(request.responseText).detail;
  }
  if (request.status === 413) return "The file is larger than the server accepts.";
  return request.status > 200
    ? `The server answered ${request.status}.`
    : "The upload was interrupted.";
}
