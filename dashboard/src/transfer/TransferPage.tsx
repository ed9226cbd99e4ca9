import { Download, Megaphone, Upload } from "lucide-preact";
import { t } from "../language";
import { Sections } from "../settings/Sections";
import { useRoute } from "../shell/router";
import { useHere } from "../shell/space";
import { Campaign } from "./Campaign";
import { Export } from "./Export";
import { Import } from "./Import";

export function TransferPage() {
  const { canEdit, at } = useHere();
  const current = useRoute().parts[3];
  const forEditors = [
    { name: "import", label: t("Import"), icon: Upload, content: <Import /> },
    { name: "campaign", label: t("Campaign"), icon: Megaphone, content: <Campaign /> },
  ];
  const sections = [...(canEdit ? forEditors : []), { name: "export", label: t("Export"), icon: Download, content: <Export /> }];
  return <Sections title={t("Import and export")} sections={sections} current={current} at={(name) => at(`transfer/${name}`)} />;
}
