/** What the server says in the page that starts the app. */
export interface Boot {
  /** The path of the base URL, without a final slash. */
  base: string;
  baseURL: string;
  account: number;
  username: string;
  admin: boolean;
  /** In seconds. 0 is never. */
  defaultExpiry: number;
  maxExpiry: number;
  mail: boolean;
  registration: "closed" | "invite" | "open";
  demo: boolean;
  /** The server's region, or 0 without regions. */
  region: number;
}

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "{}");
