import { useRef, useState } from "preact/hooks";
import { api, sure } from "../api/client";
import { useLoad } from "../api/load";
import { invalid, refusalOf } from "../api/refusal";
import { t } from "../language";
import { useHere } from "../shell/space";
import { Confirm } from "../ui/dialog";
import type { Page } from "./draft";

const maxBytes = 8 << 20;

function dataURLOf(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(invalid("image", t("The file cannot be read.")));
    reader.readAsDataURL(file);
  });
}

/** Gives an address for the picture. An unpublished one has none of its own that changes with it. */
export function useAvatar(id: string, version: string): string | undefined {
  const load = async () => dataURLOf(await sure(api.GET("/spaces/{id}/page/avatar", { params: { path: { id } }, parseAs: "blob" })));
  // eslint-disable-next-line react-hooks/exhaustive-deps -- The picture changes only with its version.
  return useLoad(async () => (version ? load() : undefined), [id, version]).data;
}

export function Avatar({ picture, name }: { picture?: string; name: string }) {
  const initial = (name + useHere().space.handle).match(/[\p{L}\p{N}]/u)?.[0] ?? "@";
  if (picture) return <img class="public-page-avatar" src={picture} alt="" />;
  return (
    <div class="public-page-avatar" aria-hidden="true">
      {initial.toUpperCase()}
    </div>
  );
}

interface ChoiceProps {
  page: Page;
  picture?: string;
  name: string;
  onSaved: (page: Page) => void;
}

export function AvatarChoice({ page, picture, name, onSaved }: ChoiceProps) {
  const { id, space, canManage, reload } = useHere();
  const input = useRef<HTMLInputElement>(null);
  const [state, setState] = useState<{ busy?: boolean; problem?: string; removing?: boolean }>({});
  const params = { path: { id } };
  const upload = async (file: File) => {
    setState({ busy: true });
    try {
      if (file.size > maxBytes) throw invalid("image", t("The picture is larger than 8 MB."));
      const image = (await dataURLOf(file)).split(",")[1] ?? "";
      onSaved(await sure(api.PUT("/spaces/{id}/page/avatar", { params, body: { image } })));
      reload();
      setState({});
    } catch (error) {
      setState({ problem: refusalOf(error).message });
    }
  };
  const choose = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) void upload(file);
    // The same file can then be chosen again.
    currentTarget.value = "";
  };
  const remove = async () => {
    await sure(api.DELETE("/spaces/{id}/page/avatar", { params }));
    onSaved({ ...page, avatar: "" });
    reload();
  };
  return (
    <div class="profile-avatar">
      <Avatar picture={picture} name={name} />
      {canManage && (
        <div class="stack tight grow">
          <div class="row wrap">
            <input ref={input} type="file" hidden accept="image/png,image/jpeg,image/gif,image/webp" onChange={choose} />
            <button type="button" class="small" aria-busy={state.busy} onClick={() => state.busy || input.current?.click()}>
              {page.avatar ? t("Change the picture") : t("Upload a picture")}
            </button>
            {page.avatar && (
              <button type="button" class="ghost small" onClick={() => setState({ removing: true })}>
                {t("Remove the picture")}
              </button>
            )}
          </div>
          <small key={state.problem} class={state.problem && "problem"} role={state.problem ? "alert" : undefined}>
            {state.problem ?? t("PNG, JPEG, GIF or WebP, up to 8 MB. Its middle is kept, and it is saved at once.")}
          </small>
          {space.flags?.includes("avatar_verified") && (
            <small>{t("An administrator has verified this picture. Changing it ends that.")}</small>
          )}
        </div>
      )}
      {state.removing && (
        <Confirm title={t("Remove the picture")} action={t("Remove the picture")} onConfirm={remove} onClose={() => setState({})}>
          <p>{t("The picture is deleted, and the page shows an initial instead.")}</p>
        </Confirm>
      )}
    </div>
  );
}
