// The data that the page came with, and its words.

const data = JSON.parse(document.getElementById("data").textContent);
const digits = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;

function say(key, ...values) {
  const [one, many = one] = data.words[key].split("|");
  const shown = values.map((value) => (typeof value === "number" ? digits(value) : value));
  return (values[0] === 1 ? one : many).replace(/\{(\d?)}/g, (_, index) => shown[index || 0]);
}

const columnsOf = (key) => data.words[key].split("|");
/** A role or a state, which a user's own config may have named. */
const term = (name) => (Object.hasOwn(data.terms, name) ? data.terms[name] : name);
/** Rounded down, so that only the whole is 100%. */
const percentOf = (part, whole) => `${Math.floor((100 * part) / Math.max(whole, 1))}%`;
