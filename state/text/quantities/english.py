"""The English words of quantities and dates."""

from swarm.state.facts import Bound
from swarm.state.text.folding import any_of, listed, spellings

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: value for value, word in enumerate(_SMALL.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
FRACTIONS = listed("half halves third thirds quarter fourth fourths fifth fifths sixth eighth eighths tenth tenths")

# Powers of ten.
SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
SHORT_SCALES = {"mn": 6, "mln": 6, "mio": 6, "mil": 6, "bn": 9, "bln": 9, "tn": 12, "trn": 12}
MONEY_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9, "t": 12}  # Without a currency, "5m" may be five metres.

RATIOS = spellings({
    "%": "% percent per_cent per-cent pct pc",
    "‰": "‰ per_mille",
    "pp": "percentage_point percentage_points percentage-point percent_points %_points %-points pp ppt ppts p.p.",
    "bps": "basis_point basis_points basis-point bps bp",
})  # fmt: skip
DURATIONS = spellings({
    "year": "year years yr yrs",
    "month": "month months",
    "week": "week weeks",
    "day": "day days",
    "hour": "hour hours hr hrs",
    "minute": "minute minutes min mins",
    "second": "seconds sec secs",
})  # fmt: skip
MEASURES = spellings({
    "point": "point points pts",
    "times": "times",
    "km": "km kilometre kilometres kilometer kilometers",
    "m": "metre metres meter meters",
    "cm": "cm centimetre centimetres centimeter centimeters",
    "mm": "millimetre millimetres millimeter millimeters",
    "mile": "mile miles",
    "yard": "yard yards",
    "ft": "ft foot feet",
    "inch": "inch inches ″",
    "sq ft": "square_feet square_foot square-foot sq_ft sq._ft. sqft",
    "sq m": "square_metres square_meters sq_m sqm m²",
    "sq km": "square_kilometres square_kilometers sq_km km²",
    "sq mile": "square_mile square_miles",
    "cu m": "cubic_metres cubic_meters m³",
    "cu ft": "cubic_feet",
    "acre": "acre acres",
    "hectare": "hectare hectares ha",
    "kg": "kg kilogram kilograms kilo kilos",
    "g": "gram grams",
    "mg": "mg milligram milligrams",
    "tonne": "tonne tonnes metric_ton metric_tons",
    "ton": "ton tons",
    "lb": "lb lbs",
    "pound": "pound pounds",  # Weight or money.
    "oz": "oz ounce ounces",
    "litre": "litre litres liter liters",
    "ml": "ml millilitres milliliters",
    "gallon": "gallon gallons",
    "barrel": "barrel barrels bbl",
    "mph": "mph miles_per_hour miles_an_hour",
    "km/h": "km/h kph kmh kilometres_per_hour kilometers_per_hour",
    "mpg": "mpg miles_per_gallon",
    "W": "watt watts",
    "kW": "kw kilowatt kilowatts",
    "MW": "megawatt megawatts",
    "GW": "gw gigawatt gigawatts",
    "kWh": "kwh kilowatt_hours kilowatt-hours",
    "MWh": "mwh megawatt_hours megawatt-hours",
    "GWh": "gwh gigawatt_hours gigawatt-hours",
    "TWh": "twh terawatt_hours terawatt-hours",
    "hp": "hp bhp horsepower",
    "°C": "°c ℃ degrees_celsius degrees_c",
    "°F": "°f ℉ degrees_fahrenheit degrees_f",
    "degree": "° degree degrees",
    "KB": "kb kilobytes",
    "MB": "mb megabytes",
    "GB": "gb gigabyte gigabytes",
    "TB": "tb terabyte terabytes",
    "MP": "megapixel megapixels",
})  # fmt: skip
# Case matters in these, and they are their own normal form.
SYMBOLS = listed("""
    mm μm nm μg ms Hz kHz MHz GHz mAh Ah Wh MW kV mV Nm Pa kPa MPa GPa psi dB ppm ppb rpm fps kbps Mbps Gbps MP kcal kJ
    MJ GJ cc mol Mt kt
""")
# These are units only when they touch the number.
LETTERS = {"m": "m", "g": "g", "W": "W", "V": "V", "L": "litre", "x": "times", "×": "times", "p": "pence", "c": "cent"}
LETTERS |= {"C": "°C", "F": "°F", "h": "hour", "t": "tonne"}

BOUNDS_BEFORE: dict[Bound, frozenset[str]] = {
    "about": listed("about approximately approx. approx around roughly nearly almost circa some close_to an_estimated"),
    "more_than": listed(
        "more_than over above greater_than in_excess_of exceeding exceeded exceeds surpassed higher_than"
    ),
    "at_least": listed("at_least no_less_than not_less_than no_fewer_than a_minimum_of upwards_of"),
    "less_than": listed("less_than under below fewer_than lower_than"),
    "at_most": listed("up_to at_most no_more_than not_more_than a_maximum_of not_to_exceed not_exceed as_much_as"),
}
BOUNDS_AFTER: dict[Bound, frozenset[str]] = {
    "about": listed("or_so"),
    "at_least": listed("or_more or_greater or_higher or_above and_above or_older"),
    "at_most": listed("or_less or_fewer or_lower or_below and_below"),
}

ROSE = listed("""increased increases increasing rose rises rising risen grew grows growing grown climbed climbs jumped
    jumps surged soared gained improved expanded advanced widened rallied raised up""")
FELL = listed("""decreased decreases decreasing fell falls falling fallen declined declines declining dropped drops
    dropping slipped slid shrank plunged tumbled contracted narrowed dipped eased reduced lowered sank down""")

_MONTHS = "January February March April May June July August September October November December"
MONTH_NAMES = tuple(_MONTHS.split())
MONTHS = {name: n for n, month in enumerate(_MONTHS.lower().split(), 1) for name in (month, month[:3])} | {"sept": 9}
MONTH_STEM = any_of(month[:3].lower() for month in MONTH_NAMES)

# A bare number after one of these names something. Any other is a quantity: "the figure 5%", "notes 3 million".
REFERENCES = listed("""
    page pages p. pp. note notes footnote item items section sections sec. part chapter article paragraph clause table
    tables figure figures fig. exhibit exhibits schedule appendix annex form forms rule rules regulation topic subtopic
    no. nos. number level tier phase stage step version volume vol. suite room floor box route category grade class
    series type scope asc asu ifrs ias sfas fas iso sab fin standard circular title eq. equation slide line question
""")
STREETS = listed("Street St Avenue Ave Road Rd Boulevard Blvd Drive Lane Way Parkway Plaza Place Highway Square")
COUNTED = listed("""people employees workers staff jobs stores units customers members students patients vehicles cars
    homes shares users residents children locations participants respondents cases deaths""")
FUNCTION_WORDS = listed("""
    a an the this that these those of in on at to for from by with without as and or but nor so if when while than then
    is are was were be been being has have had do does did will would can could may might shall should must not no it
    its they their them we our us he his she her i you your my who whom whose which what where there here all each
    every any some both either neither only just about around over under above below between among after before during
    since until through into per up down out off also another other such more most less least within across against
    because although though however including plus versus vs via
""")
