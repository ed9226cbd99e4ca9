import { CircleCheck, SearchX } from "lucide-preact";
import { api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { href, navigate, useRoute } from "../shell/router";
import { Select } from "../ui/form";
import { Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { ReviewItem } from "./ReviewItem";
import { Search, found } from "./search";
import { causeNames, reasonNames } from "./verdictTerms";

export function Review() {
  const { query, withQuery } = useRoute();
  const { q, cause, reason } = query;
  const items = usePages(
    (cursor) =>
      q
        ? found(sure(api.GET("/review/items", { params: { query: { url: q } } })))
        : sure(api.GET("/review/items", { params: { query: { cause, reason, limit: 25, cursor } } })),
    [q, cause, reason],
  );
  const filter = (name: string) => ({ value: query[name] ?? "", onValue: (value: string) => navigate(withQuery({ [name]: value })) });
  const empty = q ? (
    <Empty icon={SearchX} title={t("There is no such link")} text={t("Give the short link, not its destination.")} />
  ) : (
    <Empty
      icon={CircleCheck}
      title={t("Nothing is waiting")}
      text={
        cause || reason
          ? t("Other filters may show more.")
          : t("Links appear here when visitors report them, or when they are held for approval.")
      }
    />
  );
  const back = q && (
    <a class="button" href={href("admin/review")}>
      {t("Back to the queue")}
    </a>
  );
  return (
    <>
      <Card
        title={t("Review queue")}
        text={t("The longest waiting come first. Destinations are shown as text, so that none opens by accident.")}
        actions={back}
      >
        <Search label={t("Judge any short link")}>
          {!q && <Select bare label={t("Cause")} options={{ "": t("Any cause"), ...causeNames }} {...filter("cause")} />}
          {!q && <Select bare label={t("Reason")} options={{ "": t("Any reason"), ...reasonNames }} {...filter("reason")} />}
        </Search>
      </Card>
      <Await of={items} empty={empty}>
        {(rows) =>
          rows.map((item) => (
            <ReviewItem
              key={item.link}
              item={item}
              onItem={(fresh) => items.update((all) => all.map((one) => (one.link === fresh.link ? fresh : one)))}
              onBan={items.reload}
            />
          ))
        }
      </Await>
    </>
  );
}
