// Apart from markdown-html.ts, so that serving a style sheet does not load the highlighter.
const CLASSES_BY_COLOUR = {
  syntaxComment: "comment quote meta",
  syntaxKeyword: "keyword name selector-tag section",
  syntaxFunction: "title selector-class selector-id",
  syntaxVariable: "attr attribute variable template-variable subst",
  syntaxString: "string regexp link",
  syntaxNumber: "number literal symbol bullet",
  syntaxType: "type built_in",
  toolDiffAdded: "addition",
  toolDiffRemoved: "deletion",
};

/** Needs a CSS variable for each of these colours of Pi's theme, such as `--syntaxKeyword`. */
export const CODE_CSS: string = Object.entries(CLASSES_BY_COLOUR)
  .map(([colour, names]) => `${names.replace(/\S+/g, ".hljs-$&").replaceAll(" ", ",")}{color:var(--${colour})}`)
  .join("\n");
