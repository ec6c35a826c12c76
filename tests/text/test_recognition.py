import pytest

from sortal.text.recognition import language_of

FRENCH = ["Mon colis n'est jamais arrivé", "La facture est incorrecte", "Je voudrais renvoyer ces chaussures"]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("fr", FRENCH),
        ("fr", ["LAIT DEMI-ÉCRÉMÉ 1L", "PAIN DE MIE", "JAMBON BLANC", "BEURRE DOUX 250G", "POMMES DE TERRE", "EAU"]),
        ("fr", [f"{text} https://example.com/the/order?with=this @the_shop" for text in FRENCH]),
        ("de", ["Mein Paket kam nie an", "Die Rechnung ist falsch"]),
        ("es", ["Mi paquete no ha llegado", "Me cobraron dos veces", "La factura está mal"]),
        ("nl", ["Mijn pakket is niet aangekomen", "De factuur klopt niet", "Het was te laat"]),
        ("ru", ["Посылка не пришла", "С меня дважды списали деньги"]),
        ("hi", ["मेरा पार्सल नहीं आया", "बिल गलत है"]),
        ("ja", ["荷物がまだ届きません", "請求書が間違っています"]),
        ("zh", ["我的包裹还没有到", "这个账单的金额不对", "我们想退货", "the app"]),
    ],
)
def test_a_few_rows_show_their_language(language, texts):
    assert language_of(texts) == language


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["", "12", "\ud800"],
        ["My parcel never came", "You charged my card twice"],
        ["invoice", "parcel"],
        ["ok", "no", "n/a", "meh", "price", "idk"],
        [f"{first}{second}K-{number}" for number, first in enumerate("ABXZQ") for second in "DLMV"],
        ["Nike Air Max", "Volkswagen Golf", "Nescafé Gold", "IKEA Malm", "Samsung Galaxy S21"],
        ["ibuprofen", "diabetes mellitus", "angina pectoris", "otitis media", "omeprazole", "eczema"],
        ["Tiramisu", "Cafe latte", "Burrito", "Fish pie", "Croissant"],
        [FRENCH[0], "Late delivery again", "Wrong invoice amount", "Parcel arrived damaged", "Refund still missing"],
    ],
)
def test_terse_english_is_english(texts):
    assert language_of(texts) == "en"


def test_the_sample_does_not_follow_the_order_of_the_rows():
    english = [f"The parcel {number} has not arrived" for number in range(100)]
    texts = english + [f"{text} {number}" for text in FRENCH for number in range(200)]
    assert language_of(texts) == language_of(texts[::-1]) == "fr"
