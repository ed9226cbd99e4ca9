import { SharedPage } from "./analytics/SharedPage";
import { mount } from "./ui/mount";

mount(<SharedPage />);
