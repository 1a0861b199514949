import pytest
from matplotlib.font_manager import get_font_names


@pytest.fixture
def chinese_font():
    """Skip a test that draws Chinese, on a machine that cannot."""
    if "WenQuanYi Micro Hei" not in get_font_names():
        pytest.skip("needs a Chinese font: apt install fonts-wqy-microhei")
