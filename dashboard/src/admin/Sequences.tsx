import { Hash } from "lucide-preact";
import { type Schema, api, sure } from "../api/client";
import { usePages } from "../api/load";
import { t } from "../language";
import { useDialog } from "../settings/hooks";
import { Dialog } from "../ui/dialog";
import { Actions, Field, Form } from "../ui/form";
import { Ago, formatNumber } from "../ui/format";
import { Card } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";

/** The IDs have 63 bits, and JavaScript rounds beyond 53. */
const formatID = (id: number) => (Number.isSafeInteger(id) ? "" : "≈ ") + formatNumber(id);

const columns: Column<Schema<"Sequence">>[] = [
  { title: t("Name"), kind: "lead", cell: ({ name }) => <strong>{name}</strong> },
  { title: t("First ID"), kind: "number", cell: ({ start }) => formatID(start) },
  { title: t("Unused from"), kind: "number", cell: ({ leased_to }) => formatID(leased_to) },
  { title: t("IDs per lease"), kind: "number", cell: ({ step }) => formatNumber(step) },
  { title: t("Created"), kind: "number", cell: ({ created_at }) => <Ago at={created_at} /> },
];

export function Sequences() {
  const sequences = usePages((cursor) => sure(api.GET("/sequences", { params: { query: { cursor } } })), []);
  const [dialog, open] = useDialog();
  const create = (
    <button class="primary" onClick={() => open((close) => <NewSequence onMade={sequences.reload} onClose={close} />)}>
      {t("New sequence")}
    </button>
  );
  return (
    <Card title={t("Sequences")} text={t("Counters from which other programs draw IDs that never repeat.")} actions={create}>
      <Await of={sequences} empty={<Empty icon={Hash} title={t("No sequences yet")} />}>
        {(rows) => <Table rows={rows} columns={columns} keyOf={({ name }) => name} />}
      </Await>
      {dialog}
    </Card>
  );
}

function NewSequence({ onMade, onClose }: { onMade: () => void; onClose: () => void }) {
  const create = async (value: (name: string) => string) => {
    await sure(
      api.POST("/sequences", { body: { name: value("name").trim(), start: Number(value("start")), step: Number(value("step")) } }),
    );
    onClose();
    onMade();
  };
  return (
    <Dialog title={t("New sequence")} onClose={onClose}>
      <Form onSubmit={create}>
        <Field
          label={t("Name")}
          name="name"
          required
          autofocus
          autocapitalize="none"
          placeholder="orders"
          hint={t("A sequence cannot be changed or deleted later.")}
        />
        <Field label={t("First ID")} name="start" type="number" required max={Number.MAX_SAFE_INTEGER} initial="1" />
        <Field
          label={t("IDs per lease")}
          name="step"
          type="number"
          required
          min={1}
          initial="1000"
          hint={t("How many a node reserves at a time. A crash skips those that it holds.")}
        />
        <Actions label={t("Make the sequence")} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
