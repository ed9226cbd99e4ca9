import { t } from "../language";
import { useHere } from "../shell/space";
import { Avatar } from "./Avatar";
import { type Draft, bareAddress } from "./draft";

/** Follows internal/web/pages/profile.html, and has its styles. Its links are no anchors, so a look counts no click. */
export function Preview({ draft, picture }: { draft: Draft; picture?: string }) {
  const { handle, handle_type } = useHere().space;
  const shown = draft.links.filter((link) => !link.hidden);
  const at = handle_type === "url" ? `@${handle}` : "";
  return (
    <div class="profile-preview">
      <h2 class="soft">{t("Preview of the page")}</h2>
      <section class="public-page" aria-label={t("Preview of the page")} tabIndex={0}>
        <div class="public-page-content">
          <Avatar picture={picture} name={draft.name} />
          <p class="public-page-name" dir="auto">
            {draft.name.trim() || at}
          </p>
          {draft.name && <p class="public-page-handle">{at}</p>}
          {draft.description && (
            <p class="public-page-description" dir="auto">
              {draft.description}
            </p>
          )}
          {shown.length === 0 ? (
            <p class="public-page-empty">{t("There are no links here yet.")}</p>
          ) : (
            <ul class="public-page-links">
              {shown.map((link) => (
                <li key={link.id}>
                  <span dir="auto">{link.label.trim() || bareAddress(link)}</span>
                </li>
              ))}
            </ul>
          )}
        </div>
      </section>
    </div>
  );
}
