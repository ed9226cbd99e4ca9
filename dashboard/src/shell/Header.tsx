import { BookOpen, Check, ChevronsUpDown, CircleUser, KeyRound, LogOut, Plus, Shield } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { type Pages, useLoad } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { Menu } from "../ui/menu";
import { More } from "../ui/states";
import { Appearance } from "./Appearance";
import { NewSpace } from "./NewSpace";
import { href } from "./router";
import { type Space, accountName, spaceName } from "./space";

export function Header({ spaces, current }: { spaces: Pages<Space>; current?: string }) {
  return (
    <header>
      <a class="skip" href="#main">
        {t("Skip to the content")}
      </a>
      {boot.demo && <p class="demo">{t("This is a demo with sample data. Everything is thrown away when the server stops.")}</p>}
      <div class="topbar">
        <Brand href={href("")} />
        <Switcher spaces={spaces} current={current} />
        <span class="grow" />
        {boot.admin && (
          <a class="button ghost" href={href("admin/review")} aria-label={t("Administration")}>
            <Shield /> <span class="wide-only">{t("Administration")}</span>
          </a>
        )}
        <AccountMenu />
      </div>
    </header>
  );
}

export function Brand({ href: target }: { href?: string }) {
  return (
    <a class="brand" href={target}>
      <img src={href("app/icon.svg")} width={28} height={28} alt="Jaunt" />
      <span class="wide-only" aria-hidden="true">
        Jaunt
      </span>
    </a>
  );
}

function Switcher({ spaces, current }: { spaces: Pages<Space>; current?: string }) {
  const [making, setMaking] = useState(false);
  const listed = spaces.data?.find((space) => String(space.id) === current);
  // An administrator can be in a space without being its member.
  const unlisted = spaces.data && !listed ? current : undefined;
  const other = useLoad(
    async () => (unlisted ? (await api.GET("/spaces/{id}", { params: { path: { id: unlisted } } })).data : undefined),
    [unlisted],
  );
  const shown = listed ?? other.data;
  return (
    <>
      <Menu
        align="start"
        class="ghost switcher"
        button={
          <>
            <span class="clip">{shown ? spaceName(shown) : t("Spaces")}</span> <ChevronsUpDown />
          </>
        }
      >
        {spaces.data?.map((space) => (
          <a key={space.id} href={href(`spaces/${space.id}/links`)} aria-current={space === listed}>
            <span class="clip grow">{spaceName(space)}</span>
            {space === listed && <Check />}
          </a>
        ))}
        <More of={spaces} />
        <hr />
        <button onClick={() => setMaking(true)}>
          <Plus /> {t("New space")}
        </button>
      </Menu>
      {making && <NewSpace onClose={() => setMaking(false)} />}
    </>
  );
}

function AccountMenu() {
  return (
    <Menu label={t("Your account")} class="ghost icon" button={<CircleUser />}>
      <p class="soft clip">{accountName(boot.account, boot.username)}</p>
      <a href={href("account")}>
        <CircleUser /> {t("Your account")}
      </a>
      <a href={href("security")}>
        <KeyRound /> {t("Sign-in and security")}
      </a>
      <a href={href("docs")}>
        <BookOpen /> {t("API reference")}
      </a>
      <hr />
      <Appearance />
      <hr />
      <form method="post" action={href("sign-out")}>
        <button type="submit">
          <LogOut /> {t("Sign out")}
        </button>
      </form>
    </Menu>
  );
}
