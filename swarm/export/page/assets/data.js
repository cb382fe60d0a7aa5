// What content.py gave, with its rows named and linked to each other.

const data = JSON.parse(document.getElementById("data").textContent);
const digits = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;

function say(key, ...values) {
  const [one, many = one] = data.words[key].split("|");
  const shown = values.map((value) => (typeof value === "number" ? digits(value) : value));
  return (values[0] === 1 ? one : many).replace(/\{(\d?)}/g, (_, index) => shown[index || 0]);
}

const columnsOf = (key) => data.words[key].split("|");

const facts = data.facts.map(([id, label, entity, period, periodText, amount, unit, attributes, rows]) => {
  const fact = { id, label, entity, period, periodText, amount, unit, attributes };
  fact.evidence = rows.map(([source, start, end, text, page, where, status, passage, quote, context, model]) => ({
    fact,
    source,
    start,
    end,
    text,
    page,
    where,
    status,
    passage,
    quote: data.quotes[quote],
    context,
    model,
  }));
  const has = (status) => fact.evidence.some((item) => item.status === status);
  fact.status = amount ? (["disputed", "agreed"].find(has) ?? "unchecked") : "statement";
  return fact;
});

const sources = new Map(data.sources.map((source) => [source.id, source]));
const allEvidence = facts.flatMap((fact) => fact.evidence);
const byPassage = grouped(allEvidence, (item) => item.passage);
const byPlace = grouped(allEvidence, (item) => `${item.source}:${item.start}`);

// A statement may start where a number does, so a place can have two.
const evidenceAt = (place) => byPlace.get(place.join(":")) ?? [];
const numberAt = (place) => evidenceAt(place).find((item) => item.fact.amount);

const findings = data.findings.map((finding, index) => {
  const evidence = finding.places.map(numberAt).filter(Boolean);
  const linked = { ...finding, index, evidence, culprit: finding.culprit && numberAt(finding.culprit) };
  for (const item of evidence) (item.findings ??= []).push(linked);
  return linked;
});

/** Such as "[S1] p. 1, p. 3". The source is named only where there are several, or it has no marks. */
function placesOf(evidence, most = 3) {
  const each = [...grouped(evidence, (item) => item.source)].map(([source, items]) => {
    const places = [...new Set(items.map((item) => item.where))];
    const listed = places.length > most ? `${places[0]} … ${places.at(-1)}` : places.join(say("comma"));
    return sources.size > 1 || !listed ? `[${source}] ${listed}`.trim() : listed;
  });
  return each.slice(0, most).join("; ") + (each.length > most ? "; …" : "");
}

const factLink = (fact) => `#fact/${fact.id}`;
const findingLink = (finding) => `#finding/${finding.id}`;
