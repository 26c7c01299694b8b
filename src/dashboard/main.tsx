import { createRoot } from "react-dom/client";
import { App } from "./shell/app.tsx";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/controls.css";
import "./styles/forms.css";
import "./styles/content.css";
import "./styles/table.css";
import "./styles/chart.css";

createRoot(document.getElementById("root") as HTMLElement).render(<App />);
