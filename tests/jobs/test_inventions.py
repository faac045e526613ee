"""Addresses and quotations that no source has. The judge here passes everything."""

import pytest
from literal_judge import checked

HELP = (
    "Fill in the form at https://shop.example.com/help/returns. Write to billing@example.com, or "
    "see [the times](https://shop.example.com/help/delivery?zone=2&x=1) and [fees](/fees.html). "
    "Old forms are at https://shop.example.com/help/\nold-forms too."
)
NEWS = (
    "The harbour master said: \u201cWe expect to reopen the east quay, weather permitting, before "
    "the summer. It\u2019s a well-built caf\u00e9.\u201d Dredging began in February."
)


def credulously(model, source, text, question=None):
    return checked(model, source, text, question, is_wrong=lambda *_: False)


@pytest.mark.parametrize(
    ("source", "before", "invented", "after"),
    [
        (HELP, "Use ", "https://shop.example.com/help/return-form", " to return it."),
        (HELP, "Use ", "https://shop.example.com/help/return", "."),
        (HELP, "Use `", "www.example.com/help/returns", "`."),
        (HELP, "Use [the form](", "https://shop.example.com/refunds", ")."),
        (HELP, "Use [the form][f].\n\n[f]: ", "https://shop.example.com/refunds", ""),
        (HELP, "Email **", "billing@example.org", "**."),
        (HELP, "I don't know. Please ask ", "ling@example.com", "!"),
        (NEWS, 'His exact words were: "', "The dock should be back by summertime.", '"'),
        (NEWS, "\u201c", "We hope to reopen the east quay,", "\u201d the harbour master said."),
        (NEWS, "He said '", "before the summer ... we expect to reopen", "'."),
        (NEWS, 'He said: "We expect to reopen the east quay. ', "It is now safe.", '"'),
    ],
)
def test_it_is_unsupported_with_its_words_blamed(fast, source, before, invented, after):
    result = credulously(fast, source, before + invented + after)
    assert result.verdict == "unsupported"
    assert [x.b.text for claim in result.claims for x in claim.problems] == [invented]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (HELP, "Use [the form](http://SHOP.example.com/help/returns/?utm_source=chat)."),
        (HELP, "See <https://shop.example.com/help/delivery?zone=2&amp;x=1> (or shop.example.com/fees.html)."),
        (HELP, "Go to https://shop.example.com, or https://shop.example.com/help/old-forms."),
        (HELP, "[Write](mailto:Billing@example.com?subject=Hi), as [said](#above)."),
        (HELP, "Enter an address, e.g. ann@mail.org, and open http://localhost:8000/app."),
        (HELP, "Run `curl https://a.org/b`, or call https://api.org/users/{id}."),
        (HELP, "We will write to me@home.org."),
        (NEWS, 'He said "WE expect to reopen the east quay \u2026 before the summer".'),
        (NEWS, 'He said: "[They] expect to reopen the [...] quay. It\'s a well built cafe" [1].'),
        (NEWS, 'The so-called "quay of the future" is shut. Click "Book a place for my boat".'),
        (NEWS, 'He wrote "A History of the Harbour".'),
        (NEWS, 'If the sign says "no boats past this point", turn back.'),
        (NEWS, 'You could say "my boat needs a berth". He never said "the quay is now safe".'),
        (NEWS, "he said that the port 's plans for it are ` all talk ' ."),
        (NEWS, 'You wrote "my boat is too large".'),
        (
            "Der Hafenmeister sagte, dass der Kai noch vor dem Sommer wieder ge\u00f6ffnet wird.",
            'He said: "The quay will open before the summer."',
        ),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:The text seems to be in")
def test_sound_text_raises_no_alarm(fast, source, text):
    result = credulously(fast, source, text, "I am me@home.org, and my boat is too large. Help?")
    assert not [x.b.text for claim in result.claims for x in claim.problems]


def test_another_fault_of_the_claim_is_still_found(fast):
    text = "Dredging began in May, see https://a.org/news."
    [claim] = checked(fast, NEWS, text, is_wrong=lambda token, _: token == "May").claims
    assert claim.verdict == "contradicted"
    assert claim.problems[0].b.text == "https://a.org/news" and "May" in claim.problems[1].b.text
