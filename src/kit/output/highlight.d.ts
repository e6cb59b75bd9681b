// The package's own types pull in the browser's globals, for the whole project.
declare module "highlight.js/lib/core.js" {
  const hljs: {
    registerLanguage(name: string, definition: unknown): void;
    getLanguage(name: string): object | undefined;
    highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
  };
  export default hljs;
}
