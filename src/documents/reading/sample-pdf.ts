const FONTS = { plain: "Helvetica", bold: "Helvetica-Bold", code: "Courier" };

export interface SampleLine {
  text: string;
  font?: keyof typeof FONTS;
  size?: number;
  x?: number;
  /** Points below the line before; 14 unless given. */
  drop?: number;
  /** Reads from bottom to top. */
  isSideways?: boolean;
}

/** A small real PDF of ASCII text, for the doctor's probe and for tests. A `"scan"` page is one image. */
export function samplePdf(pages: readonly (readonly SampleLine[] | "scan")[]): Buffer {
  const fonts = Object.entries(FONTS).map(([name, face]) => `/${name}<</Type/Font/Subtype/Type1/BaseFont/${face}>>`);
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}]>>`,
    stream("x".repeat(64), "/Type/XObject/Subtype/Image/Width 8/Height 8/ColorSpace/DeviceGray/BitsPerComponent 8"),
    ...pages.flatMap((page, index) => {
      const resources = page === "scan" ? "/XObject<</scan 3 0 R>>" : `/Font<<${fonts.join("")}>>`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<<${resources}>>/Contents ${5 + index * 2} 0 R>>`,
        stream(page === "scan" ? "q 612 0 0 792 0 0 cm /scan Do Q" : drawText(page)),
      ];
    }),
  ];
  return pdfOf(objects);
}

export function stream(content: string, entries = ""): string {
  return `<<${entries}/Length ${content.length}>>\nstream\n${content}\nendstream`;
}

/** The objects are numbered from 1, and the first is the catalogue. */
export function pdfOf(objects: readonly string[]): Buffer {
  let file = "%PDF-1.4\n";
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [number, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${number + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(
    `${file}${index}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`,
  );
}

export function drawText(lines: readonly SampleLine[]): string {
  let y = 730;
  const commands = lines.map(({ text, font = "plain", size = 11, x = 72, drop = 14, isSideways }) => {
    y -= drop;
    return `BT /${font} ${size} Tf ${isSideways ? "0 1 -1 0" : "1 0 0 1"} ${x} ${y} Tm (${text.replace(/[()\\]/g, "\\$&")}) Tj ET`;
  });
  return commands.join("\n");
}
