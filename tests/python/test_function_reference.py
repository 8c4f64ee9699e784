from tools.function_reference import PAGE, reference


def test_the_page_of_functions_is_current(shell):
    assert PAGE.read_text(encoding="utf-8") == reference(shell), "run: python -m tools.function_reference"
