import { strToU8, zipSync } from "fflate";

const MARKER = "normlab-scorm";
const PAGE = "index.html";
/** The schema's limit. */
const TITLE_LENGTH = 200;

type Kind = "lesson" | "figure" | "assignment";

/** Only a page that was packaged speaks to a platform: an instructor's own package has a session of its own. */
export const isPackaged = (kind: Kind) => document.querySelector(`meta[name="${MARKER}"][content="${kind}"]`) !== null;

function xmlTitle(title: string): string {
  // XML has no way to write most control characters.
  const legal = title.replace(/[\s\p{Cc}\p{Cs}\ufffe\uffff]+/gu, " ").trim();
  return [...legal]
    .slice(0, TITLE_LENGTH)
    .join("")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The identifiers stay the same, so that a platform keeps its students' records when a package is replaced. */
function manifest(title: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="normlab" version="1"
  xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
  xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
  <metadata>
    <schema>ADL SCORM</schema>
    <schemaversion>1.2</schemaversion>
  </metadata>
  <organizations default="normlab-organization">
    <organization identifier="normlab-organization">
      <title>${xmlTitle(title)}</title>
      <item identifier="normlab-item" identifierref="normlab-page">
        <title>${xmlTitle(title)}</title>
      </item>
    </organization>
  </organizations>
  <resources>
    <resource identifier="normlab-page" type="webcontent" adlcp:scormtype="sco" href="${PAGE}">
      <file href="${PAGE}"/>
    </resource>
  </resources>
</manifest>
`;
}

/** A SCORM 1.2 zip of one page, which must fetch nothing. */
export function scormPackage(kind: Kind, title: string, page: string): Blob {
  const marked = page.replace("<head>", `<head><meta name="${MARKER}" content="${kind}">`);
  const zip = zipSync({ "imsmanifest.xml": strToU8(manifest(title)), [PAGE]: strToU8(marked) });
  return new Blob([zip], { type: "application/zip" });
}
