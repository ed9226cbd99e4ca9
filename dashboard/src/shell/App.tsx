import { useEffect, useErrorBoundary } from "preact/hooks";
import { AccountPage } from "../account/AccountPage";
import { AdminPage } from "../admin/AdminPage";
import { api, sure } from "../api/client";
import { usePages } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { Empty } from "../ui/states";
import { Toasts } from "../ui/toast";
import { Header } from "./Header";
import { Home } from "./Home";
import { NotFound } from "./NotFound";
import { useRoute } from "./router";
import { onSpacesChanged } from "./space";
import { SpacePages } from "./SpacePages";

export function App() {
  const { parts } = useRoute();
  const [area, id = ""] = parts;
  const spaces = usePages((cursor) => sure(api.GET("/spaces", { params: { query: { account: boot.account, limit: 100, cursor } } })), []);
  useEffect(() => onSpacesChanged(spaces.reload), [spaces.reload]);
  const [crash] = useErrorBoundary((error) => console.error(error));

  const page = () => {
    if (crash) {
      return (
        <main id="main">
          <Empty title={t("Something went wrong on this page")}>
            <button onClick={() => location.reload()}>{t("Try again")}</button>
          </Empty>
        </main>
      );
    }
    if (area === "spaces") return <SpacePages key={id} id={id} />;
    return (
      <main id="main" tabIndex={-1}>
        {area === "admin" && boot.admin ? (
          <AdminPage />
        ) : area === "account" ? (
          <AccountPage />
        ) : !area || area === "new" ? (
          <Home spaces={spaces} />
        ) : (
          <NotFound />
        )}
      </main>
    );
  };
  return (
    <>
      <Header spaces={spaces} current={area === "spaces" ? id : undefined} />
      {page()}
      <Toasts />
    </>
  );
}
