import { render } from "preact";
import { SharedPage } from "./analytics/SharedPage";

render(<SharedPage />, document.getElementById("app") ?? document.body);
