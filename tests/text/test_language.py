import pytest

from reader.text.language import language_of

GERMAN = "Der Hafen ist seit dem Sturm nicht mehr offen, und die Fähre wird auch am Montag nicht fahren."


@pytest.mark.parametrize(
    ("language", "sample"),
    [
        ("en", "The harbour has been closed since the storm, and the ferry will not sail."),
        ("de", GERMAN),
        ("fr", "Le port est fermé depuis la tempête, et le bateau ne partira pas avant une semaine."),
        (
            "es",
            "El puerto está cerrado desde la tormenta y el barco no saldrá hasta el lunes, pero hay trenes.",
        ),
        ("pt", "O porto está fechado desde a tempestade e o barco não sai até segunda, mas há um comboio."),
        ("sv", "Hamnen är stängd sedan stormen och färjan kommer inte att gå på måndag."),
        ("ru", "Порт закрыт после шторма"),
        ("uk", "Порт закрито після шторму"),
        ("el", "Το λιμάνι είναι κλειστό"),
        ("hi", "तूफ़ान के बाद बंदरगाह बंद है"),
        ("ja", "嵐の後、港は閉鎖されている"),
        ("zh", "风暴过后港口关闭，iPhone 停售"),
    ],
)
@pytest.mark.parametrize("declared", ["", "en-US"])
def test_the_text_decides_when_the_language_is_undeclared_or_plainly_wrong(declared, language, sample):
    assert language_of(declared, sample) == language


@pytest.mark.parametrize(
    ("declared", "sample", "language"),
    [("pt_BR", "", "pt"), ("DE-at", "Linux 7", "de"), ("nb", "", "no"), ("sr", "Лука", "sr"), ("", "", "en")],
)
def test_the_declared_language_stands_in_doubt(declared, sample, language):
    assert language_of(declared, sample) == language
