import pytest

from swarm.roles.reader.grid import is_figure


@pytest.mark.parametrize(
    "text",
    [
        *("Nil", "£Nil", "n/a", "△130", "130.00 Cr", "130 DR", "36c", "12·5", "30 (25.0)", "1'250", "1’250"),
        *("kr 1 250,5", "CHF 12", "4.2 ± 0.3", "<0.001", "1.8 (1.1–2.7)", "£4.2m", "12,5 Mio.", "410万元", "13ᵇ"),
    ],
)
def test_a_figure(text):
    assert is_figure(text)


@pytest.mark.parametrize("text", ["2024", "2024 (1)", "29.2.20", "£000", "£'000", "3M", "R2", "12 months", "Q1", "Rs"])
def test_a_label_or_header_is_no_figure(text):
    assert not is_figure(text)
