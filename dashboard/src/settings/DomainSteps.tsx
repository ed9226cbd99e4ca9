import { type Schema, api, sure } from "../api/client";
import { boot } from "../boot";
import { t } from "../language";
import { Copyable } from "../ui/button";
import { Confirm } from "../ui/dialog";
import { Form, Submit } from "../ui/form";
import { toast } from "../ui/toast";
import { useDialog } from "./hooks";

type Domain = Schema<"Domain">;

/** Several spaces may claim one host. */
export const paramsOf = ({ host, space }: Domain) => ({ path: { host }, query: { space: space ? String(space) : undefined } });

function DNSRecord({ type, name, value }: Schema<"DNSRecord">) {
  return (
    <dl class="dns-record">
      <div>
        <dt>{t("Type")}</dt>
        <dd>
          <code>{type}</code>
        </dd>
      </div>
      <div>
        <dt>{t("Name")}</dt>
        <dd>
          <Copyable text={name} />
        </dd>
      </div>
      <div>
        <dt>{t("Value")}</dt>
        <dd>
          <Copyable text={value} />
        </dd>
      </div>
    </dl>
  );
}

export function PointingRecord({ host }: { host: string }) {
  const server = new URL(boot.baseURL).hostname;
  const type = server.startsWith("[") ? "AAAA" : /^[\d.]+$/.test(server) ? "A" : "CNAME";
  return (
    <div class="stack tight">
      <p>{t("Point the domain at this server, with this record at your DNS provider.")}</p>
      <DNSRecord type={type} name={host} value={server.replace(/[[\]]/g, "")} />
      {type === "CNAME" && (
        <small>{t("A bare domain such as example.com cannot have a CNAME. Give it an A record with this server's address.")}</small>
      )}
    </div>
  );
}

export function DomainSteps({ domain, onProved }: { domain: Domain; onProved: () => void }) {
  const [dialog, open] = useDialog();
  const prove = async (method: Schema<"DomainProof">["method"]) => {
    await sure(api.PUT("/domains/{host}/proof", { params: paramsOf(domain), body: { method } }));
    onProved();
    toast(t("{name} is ready for links.", { name: domain.host }));
  };
  const askApproval = () =>
    open((close) => (
      <Confirm
        title={t("Approve {name}?", { name: domain.host })}
        action={t("Approve")}
        onConfirm={() => prove("approval")}
        onClose={close}
      >
        <p>
          {t(
            "The space gets the domain without proving that it controls it. Links of the default domain that were handed out under this name stop working there.",
          )}
        </p>
      </Confirm>
    ));
  return (
    <>
      <ol class="dns-steps">
        <li>
          <PointingRecord host={domain.host} />
        </li>
        <li>
          <div class="stack tight">
            <p>{t("Add this record too, to prove that the domain is yours. You can delete it afterwards.")}</p>
            {domain.record && <DNSRecord {...domain.record} />}
          </div>
        </li>
        <li>
          <div class="stack tight">
            <p>{t("New records can take some minutes to appear. An administrator can also approve the domain.")}</p>
            <Form class="stack tight" onSubmit={() => prove("dns")}>
              <div class="row wrap">
                <Submit>{t("Check the proof")}</Submit>
                {boot.admin && (
                  <button type="button" onClick={askApproval}>
                    {t("Approve without proof")}
                  </button>
                )}
              </div>
            </Form>
          </div>
        </li>
      </ol>
      {dialog}
    </>
  );
}
