import { createContext, use, useEffect, useMemo, useState, type ReactNode } from "react";
import { Navigate, useLocation, useSearchParams } from "react-router";
import { api, ApiError, onUnauthorized, useApi, type Schemas } from "@/api/client";
import { Loaded } from "@/components/states";
import { withQuery } from "./places";

interface Session {
  me: Schemas["Me"];
  project?: Schemas["ProjectView"];
  /** The address names a project that this user cannot enter. */
  isRefused: boolean;
  /** For showing and hiding only: the server decides. */
  can: (permission: Schemas["Permission"]) => boolean;
}

const SessionContext = createContext<Session | null>(null);

export function useSession() {
  return use(SessionContext)!;
}

/** For pages marked `inProject`. */
export function useProject() {
  const { id, role } = useSession().project!;
  return { projectId: id, canEdit: role !== "viewer", isOwner: role === "owner" };
}

/** Sends everyone else to sign in, and back here afterwards. */
export function SignedIn({ children }: { children: ReactNode }) {
  const query = useApi("get", "/me");
  const { pathname, search } = useLocation();
  const { refetch, error } = query;
  useEffect(() => onUnauthorized(() => refetch({ cancelRefetch: false })), [refetch]);

  if (error instanceof ApiError && error.status === 401) {
    const next = pathname === "/" ? null : pathname + search;
    return <Navigate to={withQuery("/sign-in", { next })} replace />;
  }
  return <Loaded query={query}>{(me) => <WithSession me={me}>{children}</WithSession>}</Loaded>;
}

function WithSession({ me, children }: { me: Schemas["Me"]; children: ReactNode }) {
  const { project, isRefused } = useOpenProject(me.projects);
  const session = useMemo<Session>(
    () => ({ me, project, isRefused, can: (code) => me.permissions.includes(code) }),
    [me, project, isRefused],
  );
  return <SessionContext value={session}>{children}</SessionContext>;
}

/** The project that `?project=` last named in this tab, or else on this device. */
function useOpenProject(projects: Schemas["ProjectView"][]) {
  const named = useSearchParams()[0].get("project");
  const [id, setId] = useState(
    sessionStorage.getItem("project") ?? localStorage.getItem("project"),
  );
  const last = projects.find((one) => one.id === id) ?? projects[0];
  const project = named ? projects.find((one) => one.id === named) : last;
  if (project && project.id !== id) setId(project.id);
  useEffect(() => {
    for (const storage of [sessionStorage, localStorage]) storage.setItem("project", id ?? "");
  }, [id]);
  return { project, isRefused: Boolean(named) && !project };
}

/** Changing who is signed in loads the app afresh, so nothing of the last person's stays. */
export function startAfresh(address: string) {
  sessionStorage.clear();
  location.replace(address);
  return new Promise<never>(() => {});
}

export async function signOut() {
  await api.POST("/auth/sign-out");
  await startAfresh("/sign-in");
}
