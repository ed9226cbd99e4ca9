import { App } from "./shell/App";
import { mount } from "./ui/mount";

mount(<App />);
