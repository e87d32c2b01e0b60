"""Choosing the categories, tags and keywords, without those that say nothing of the story."""

import re
from dataclasses import replace

from article_md.editing.folding import letters, word_set
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence

# Those that are nouns in another language, such as "war", are left out.
_FUNCTION_WORDS = word_set(
    """the and of to in on for with that this is are was as at by from be has have de da do das dos
    em no na nos nas um uma que para por com não se ao mais foi seu sua como el la los las del al en
    un una con su sus lo es le les des du et une est dans pour sur qui au aux pas par ce il elle di
    che per della nel gli der die den dem und ist ein eine mit von zu auf für nicht sich im auch het
    een van voor haar zijn op te dat niet ze hij aan ook er maar naar och att og av som til det się
    nie jest на не что по https http www"""
)
_DEFAULTS = word_set("post uncategorized uncategorised allgemein semcategoria sincategoría")
_FOR_MACHINES = re.compile(r"\W+|_\S+|\S*[^\W\d]:\S+|\d{5,}|(?:\w+ )?(?:Type|Category|ID): .*")


def choose_labels(candidates: list[Candidate], evidence: Evidence) -> Choice:
    title, text = letters(evidence.title), evidence.article.text("trafilatura.markdown")
    in_header = _DEFAULTS | {title, *map(letters, evidence.authors)}

    def is_junk(label: str) -> bool:
        key = letters(label)
        if _FOR_MACHINES.fullmatch(label) or (key in _FUNCTION_WORDS and label.islower()):
            return True
        is_site = evidence.site.is_called(label) and key not in title
        # A host may be named after a common noun, which the text then has in lower case.
        return key in in_header or (is_site and f" {label.lower()} " not in text)

    lists = (replace(one, value=[x for x in one.value if not is_junk(x)]) for one in candidates)
    winner = next((one for one in lists if one.value), None)
    return Choice(winner, "a later source, or only function words, codes and the header's names")
