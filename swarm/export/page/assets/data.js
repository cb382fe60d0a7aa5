// What content.py gave, with its rows named and linked to each other.

const facts = data.facts.map(([id, label, entity, period, periodText, amount, unit, attributes, rows]) => {
  const fact = { id, label, entity, period, periodText, amount, unit, attributes };
  fact.evidence = rows.map(([source, start, end, text, page, where, status, passage, quote, context, model, id]) => ({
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
    id,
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
const numberLink = (item) => `#document/${item.source}/${item.start}`;

const numbersChecked = data.numbers.agreed + data.numbers.disputed;
const numbersInAll = sum(Object.values(data.numbers));

const unread = data.unread.map(([source, start, end, text, page, where, id]) => ({
  source,
  start,
  end,
  text,
  page,
  where,
  id,
  status: "unread",
}));
const sourceRanks = new Map(data.sources.map((source, index) => [source.id, index]));
const inReadingOrder = (a, b) => sourceRanks.get(a.source) - sourceRanks.get(b.source) || a.start - b.start;
// Those that a reviewer can tick off.
const openNumbers = [...allEvidence.filter((item) => item.id), ...unread].sort(inReadingOrder);
