import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { boot } from "../boot";
import { t } from "../language";
import { Confirm, Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { formatDate } from "../ui/format";
import { Badge, Card, Notice } from "../ui/layout";
import { Await } from "../ui/states";
import { toast } from "../ui/toast";
import { DomainPages, describePage, pageNames } from "./DomainPages";
import { DomainSteps, PointingRecord, paramsOf } from "./DomainSteps";
import { useDialog, usePolling } from "./hooks";
import { useSpaceNames } from "./names";
import { Facts, RowMenu, StateBadge, type States } from "./parts";

type Domain = Schema<"Domain">;

const states: States = { active: ["good", t("Active")], pending: ["warning", t("Not proved yet")], taken: ["danger", t("Taken")] };

/** Without a space it lists all, for an administrator. */
export function Domains({ space, readOnly }: { space?: string; readOnly?: boolean }) {
  const domains = usePages((cursor) => sure(api.GET("/domains", { params: { query: { space, limit: 200, cursor } } })), [space]);
  const spaceName = useSpaceNames(!space);
  const [dialog, open] = useDialog();
  const ordering = domains.data?.some((domain) => domain.certificate?.status === "pending");
  usePolling(domains.reload, 5, ordering);
  const ask = () =>
    open((close) => {
      const claim = async (value: (name: string) => string) => {
        await sure(api.POST("/domains", { body: { host: value("host").trim(), space } }));
        close();
        domains.reload();
      };
      return (
        <Dialog title={t("Add a domain")} onClose={close}>
          <Form onSubmit={claim}>
            <Field
              label={t("Domain")}
              name="host"
              required
              autofocus
              autocapitalize="none"
              inputMode="url"
              placeholder="go.example.com"
              hint={t("Use a name that serves nothing else. You will need to change its DNS records.")}
            />
            <Actions label={t("Add")} onCancel={close} />
          </Form>
        </Dialog>
      );
    });
  const add = space && !readOnly && (
    <button class="primary" onClick={ask}>
      {t("Add a domain")}
    </button>
  );
  return (
    <Card title={t("Domains")} text={t("The names that short links can start with.")} actions={add}>
      <Await of={domains}>
        {(rows) => (
          <ul class="divided-list">
            {rows.map((domain) => (
              <DomainRow
                key={`${domain.space} ${domain.host}`}
                domain={domain}
                holder={!space && domain.space ? spaceName(domain.space) : undefined}
                editable={domain.space ? !readOnly : boot.admin}
                onChange={domains.reload}
              />
            ))}
          </ul>
        )}
      </Await>
      {dialog}
    </Card>
  );
}

function DomainRow({ domain, holder, editable, onChange }: { domain: Domain; holder?: string; editable: boolean; onChange: () => void }) {
  const [dialog, open] = useDialog();
  const { host, status, certificate } = domain;
  const active = status === "active";
  const remove = async () => {
    await sure(api.DELETE("/domains/{host}", { params: paramsOf(domain) }));
    onChange();
    toast(t("{name} is removed.", { name: host }));
  };
  const askRemoval = () =>
    open((close) => (
      <Confirm
        title={t("Remove {name}?", { name: host })}
        action={t("Remove")}
        word={active ? host : undefined}
        onConfirm={remove}
        onClose={close}
      >
        <p>
          {active
            ? t("Its links go on working, but no new ones can be made on it. Its pages and files are lost, and any space may claim it.")
            : t("The claim is withdrawn. A new one needs a new DNS record.")}
        </p>
      </Confirm>
    ));
  const showRecord = () =>
    open((close) => (
      <Dialog wide title={t("DNS record")} onClose={close}>
        <PointingRecord host={host} />
      </Dialog>
    ));
  return (
    <li class="stack">
      <div class="row">
        <div class="row wrap grow">
          <h3>{host}</h3>
          {domain.space ? (
            <StateBadge of={states} state={status} />
          ) : (
            <Badge>{domain.default ? t("Default") : t("Shared by all spaces")}</Badge>
          )}
          {holder && <span class="soft">{holder}</span>}
        </div>
        {editable && (
          <RowMenu name={host}>
            {active && (
              <button onClick={() => open((close) => <DomainPages domain={domain} onSaved={onChange} onClose={close} />)}>
                {t("Edit its pages")}
              </button>
            )}
            {active && !domain.default && <button onClick={showRecord}>{t("DNS record")}</button>}
            {!domain.default && (
              <button class="danger" onClick={askRemoval}>
                {t("Remove")}
              </button>
            )}
          </RowMenu>
        )}
      </div>
      {status === "pending" && editable && <DomainSteps domain={domain} onProved={onChange} />}
      {status === "taken" && <p class="soft">{t("Another space proved this domain first.")}</p>}
      {active && (editable || domain.space) && (
        <Facts
          facts={[
            [t("Certificate"), describeCertificate(certificate)],
            ...pageNames.map(([page, label]): [string, string] => [label, describePage(page, domain[page])]),
          ]}
        />
      )}
      {certificate?.error && (
        <Notice tone="warning">
          {t("The certificate could not be had, and will be tried again. Check that the domain points at this server.")}
          <small class="second-line">{certificate.error}</small>
        </Notice>
      )}
      {dialog}
    </li>
  );
}

const certificateStates: States = {
  pending: ["accent", t("Being ordered")],
  failed: ["danger", t("Failed")],
  expired: ["danger", t("Expired")],
  none: ["plain", t("None can be had")],
};

function describeCertificate(certificate: Domain["certificate"]) {
  if (!certificate) return t("Not managed by Jaunt");
  if (certificate.status !== "valid" || !certificate.expires_at) return <StateBadge of={certificateStates} state={certificate.status} />;
  return t("Valid until {date}", { date: formatDate(certificate.expires_at) });
}
