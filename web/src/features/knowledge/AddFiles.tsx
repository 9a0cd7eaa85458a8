import { Button, FileInput, Group, Menu } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { ChevronDown, FolderUp, Lock, Upload } from "lucide-react";
import { openForm } from "@/components/dialogs";
import { PickFiles } from "@/components/PickFiles";
import { Empty } from "@/components/states";
import { useProject } from "@/shell/session";
import { FolderInput } from "./actions";
import { chosenReaders, type Audience } from "./audience";
import { ReadersInput } from "./ReadersInput";
import { addFiles } from "./uploads";

/** The ways to add files to the folder `into`: buttons, and dropping anywhere on the window. */
export function AddFiles({ into }: { into?: string }) {
  const { projectId } = useProject();
  const add = (files: File[]) => addFiles(projectId, files, { into });
  return (
    <>
      <Dropzone.FullScreen
        onDrop={add}
        activateOnKeyboard={false}
        inputProps={{ "aria-hidden": true, hidden: true }}
      >
        <Group h="90dvh" aria-hidden>
          <Empty icon={Upload} title="Drop files or folders to add them" />
        </Group>
      </Dropzone.FullScreen>
      <PickFiles kind="folder" onPick={add}>
        {(chooseFolder) => (
          <Button.Group>
            <PickFiles onPick={add}>
              {(choose) => (
                <Button leftSection={<Upload />} onClick={choose}>
                  Add files
                </Button>
              )}
            </PickFiles>
            <Menu>
              <Menu.Target>
                <Button px={8} ml={1} aria-label="More ways to add">
                  <ChevronDown />
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                <Menu.Item leftSection={<FolderUp />} onClick={chooseFolder}>
                  Add a folder
                </Menu.Item>
                <Menu.Item leftSection={<Lock />} onClick={() => addRestricted(projectId, into)}>
                  Add for chosen people
                </Menu.Item>
              </Menu.Dropdown>
            </Menu>
          </Button.Group>
        )}
      </PickFiles>
    </>
  );
}

function addRestricted(projectId: string, into = "/") {
  const audience: Audience = { everyone: false, readers: [] };
  openForm({
    title: "Add for chosen people",
    initial: { files: [] as File[], audience, into },
    fields: (field) => (
      <>
        <FileInput label="Files" placeholder="Choose files" multiple required {...field("files")} />
        <ReadersInput {...field("audience")} />
        <FolderInput {...field("into")} />
      </>
    ),
    submitLabel: "Add",
    submit: async (values) => {
      if (values.files.length === 0) throw new Error("Choose at least one file.");
      const readers = await chosenReaders(projectId, values.audience);
      addFiles(projectId, values.files, { into: values.into, readers });
    },
  });
}

export function NoSources() {
  const { projectId, canEdit } = useProject();
  if (!canEdit)
    return <Empty title="No sources yet">An editor of this project can add documents.</Empty>;
  const choose = (
    <PickFiles onPick={(files) => addFiles(projectId, files)}>
      {(open) => <Button onClick={open}>Choose files</Button>}
    </PickFiles>
  );
  return (
    <Empty icon={Upload} title="Drop files or a folder here" action={choose}>
      PDFs, Word files, slides, spreadsheets, scans, mail and text. Each can be searched as soon as
      it has been read.
    </Empty>
  );
}
