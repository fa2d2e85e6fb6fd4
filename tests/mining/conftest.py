import pytest

from wekabridge.mining import effort


@pytest.fixture(params=["ample", "scant"])
def trial_allowance(request, monkeypatch):
    """With a scant one, small data takes the turns that large data does."""
    if request.param == "scant":
        monkeypatch.setattr(effort, "FIRST_TRIAL_STEPS", 300)
        monkeypatch.setattr(effort, "FIRST_TRIAL_STEPS_AN_ENTRY", 0)
