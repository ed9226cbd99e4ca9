import {
  ChartLine,
  CopyPlus,
  CornerDownRight,
  EllipsisVertical,
  EyeOff,
  Gauge,
  Lock,
  Pencil,
  QrCode,
  Route,
  Split,
  Unplug,
} from "lucide-preact";
import { plural, t } from "../language";
import { CarefulCopy, ProvisionalBadge } from "../regions/Provisional";
import { useRoute } from "../shell/router";
import { useHere } from "../shell/space";
import { Button } from "../ui/button";
import { Ago, formatCompact, formatDistance, formatMoment } from "../ui/format";
import { Badge } from "../ui/layout";
import { Menu } from "../ui/menu";
import type { Action } from "./actions";
import { simpleActions } from "./BulkBar";
import { type Link, day, shortName, statuses, withoutScheme } from "./link";
import { Sparkline } from "./Sparkline";

export interface RowEvents {
  act: (action: Action, links: Link[]) => Promise<void>;
  onQR: (link: Link) => void;
  onDuplicate: (link: Link) => void;
}

interface RowProps extends RowEvents {
  link: Link;
  recent?: number[];
  selected: boolean;
  onSelect: (selected: boolean) => void;
}

export function LinkRow({ link, recent, selected, onSelect, act, onQR, onDuplicate }: RowProps) {
  const { at, canEdit } = useHere();
  const { withQuery } = useRoute();
  const name = shortName(link);
  const deleted = link.status === "deleted";
  const editor = withQuery({ edit: link.code, on: link.domain });
  const analytics = at("analytics", { link_id: link.id });
  return (
    <li class="link-row">
      {canEdit && (
        <input
          type="checkbox"
          aria-label={t("Select {link}", { link: name })}
          checked={selected}
          onChange={(event) => onSelect(event.currentTarget.checked)}
        />
      )}
      <div class="grow link-summary">
        <div class="row link-name">
          <a class="clip" href={deleted ? undefined : editor} title={name}>
            <span class="link-host">{name.slice(0, -link.code.length)}</span>
            {link.code}
          </a>
          <CarefulCopy of="code" provisional={link.provisional} text={link.short_url} label={t("Copy {link}", { link: name })} />
          {link.title && <span class="clip soft link-title">{link.title}</span>}
        </div>
        <p class="row soft link-destination">
          <CornerDownRight />
          <span class="clip" title={link.url}>
            {withoutScheme(link.url)}
          </span>
          <span class="wide-only link-age">
            · <Ago at={link.created_at} />
          </span>
        </p>
        <div class="row wrap link-marks">
          <Marks link={link} />
          {link.tags?.map((tag) => (
            <a key={tag} class="badge plain link-tag" href={withQuery({ tag })}>
              <span class="clip">{tag}</span>
            </a>
          ))}
        </div>
      </div>
      <a
        class="link-clicks"
        href={analytics}
        aria-label={plural(link.clicks, "{count} click on {link}", "{count} clicks on {link}", { link: name })}
      >
        <Sparkline days={recent} />
        <span>
          <strong>{formatCompact(link.clicks)}</strong> <small>{plural(link.clicks, "click", "clicks")}</small>
        </span>
      </a>
      <Menu label={t("Actions for {link}", { link: name })} class="ghost icon" button={<EllipsisVertical />}>
        {!deleted && (
          <>
            <a href={editor}>
              <Pencil /> {canEdit ? t("Edit") : t("Details")}
            </a>
            <Button onPress={() => onQR(link)}>
              <QrCode /> {t("QR code")}
            </Button>
          </>
        )}
        <a href={analytics}>
          <ChartLine /> {t("Analytics")}
        </a>
        {canEdit && (
          <>
            <Button onPress={() => onDuplicate(link)}>
              <CopyPlus /> {t("Duplicate")}
            </Button>
            <hr />
            {simpleActions([link]).map(({ label, icon: Icon, action }) => (
              <Button key={label} onPress={() => act(action, [link])}>
                <Icon /> {label}
              </Button>
            ))}
          </>
        )}
      </Menu>
    </li>
  );
}

function Marks({ link }: { link: Link }) {
  const status = statuses[link.status];
  const soon = link.status === "active" && link.expires_at && new Date(link.expires_at).getTime() - Date.now() < 30 * day * 1000;
  const features = [
    { shown: link.has_password, icon: Lock, label: t("Password") },
    { shown: link.private, icon: EyeOff, label: t("Private") },
    { shown: link.rules?.length, icon: Route, label: plural(link.rules?.length ?? 0, "{count} rule", "{count} rules") },
    { shown: link.variants?.length, icon: Split, label: t("A/B test") },
    { shown: link.clicks_left, icon: Gauge, label: t("{count} left", { count: link.clicks_left ?? 0 }) },
  ];
  return (
    <>
      {status && link.status !== "active" && <Badge tone={status.tone}>{status.label}</Badge>}
      {link.provisional && <ProvisionalBadge of="code" />}
      {link.dead && (
        <Badge tone="danger">
          <Unplug /> {t("Dead destination")}
        </Badge>
      )}
      {soon && link.expires_at && (
        <Badge tone="warning">
          <span title={formatMoment(link.expires_at)}>{t("Expires {when}", { when: formatDistance(link.expires_at) })}</span>
        </Badge>
      )}
      {features
        .filter(({ shown }) => shown)
        .map(({ icon: Icon, label }) => (
          <Badge key={label}>
            <Icon /> {label}
          </Badge>
        ))}
    </>
  );
}
