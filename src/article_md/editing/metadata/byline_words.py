"""Words that share a byline with names: Portuguese, Spanish, English, German, French, Italian."""

from article_md.editing.folding import word_set
from article_md.editing.words import AND, BYLINE, PUBLISHED, SHARE, WEEKDAYS

UPDATE_LABELS = word_set(
    """atualizado atualizada atualização actualizado actualizada actualización updated modified
    aktualisiert modifié aggiornato"""
)
DATE_LABELS = UPDATE_LABELS | word_set(
    "publicado publicada postado published posted veröffentlicht publié pubblicato"
)
DATELINE_WORDS = BYLINE | AND | PUBLISHED | WEEKDAYS | DATE_LABELS
# Many of these are also names, so they count only beside a number.
CALENDAR = WEEKDAYS | word_set("há hace ago vor fa min mins ontem ayer yesterday gestern ieri uhr")
ROLES = word_set(
    """repórter jornalista colunista correspondente editor editora redator redatora colaborador
    colaboradora estagiário estagiária enviado enviada fotógrafo fotógrafa
    periodista reportero reportera corresponsal columnista redactor redactora
    reporter journalist correspondent columnist writer contributor critic producer photographer
    redakteur redakteurin reporterin korrespondent korrespondentin journalistin autorin
    volontär volontärin journaliste correspondant correspondante rédacteur rédactrice envoyé
    giornalista corrispondente inviato inviata redattore phd msc rn founder cofounder ceo director
    manager attorney consultant analyst specialist expert reviewer strategist officer professor
    president"""
)
# What may stand before a role, as in "Senior Political Reporter".
ROLE_QUALIFIERS = word_set(
    """senior chief deputy assistant associate managing executive contributing staff special
    national political foreign news sports business science health freelance guest sr lead tech
    marketing content medical environment technology education economics"""
)
DESKS = word_set(
    """redação equipe agência assessoria redacción equipo agencia agencias staff newsroom newsdesk
    desk team editorial editors agency agencies news notícias redaktion agentur rédaction
    agence redazione agenzia media gmbh ltd inc ltda verlag
    reuters afp ap efe dpa ansa lusa apa"""
)
# These are also surnames.
PAPERS = word_set(
    """jornal diário folha gazeta revista rádio tv periódico times tribune herald gazette magazine
    zeitung journal giornale press"""
)
DESKS |= PAPERS
PAGE_FURNITURE = SHARE | word_set(
    """foto fotos photo photos imagem imagen image getty crédito credit copyright
    facebook twitter instagram whatsapp linkedin mailto email follow subscribe profile
    login войти zaloguj comments siga comentários kommentare privacy"""
)
NOBODY = word_set(
    """admin administrator administrador webmaster name nome nombre author autor autora auteur
    anonymous anônimo anonym the super user"""
)
NAME_PARTICLES = word_set(
    "da das de del della den der di do dos du e el al bin ben i la las le los ten ter van von y zu"
)
SUFFIX = r"(?:Jn?r|Sn?r|I{2,3}|IV|J[uú]nior|Filho|Neto|Sobrinho)\b"
# After "e" or "y", one of these starts a second person, and not a second surname.
GIVEN_NAMES = word_set(
    """adriana alberto alejandro alexandre alice amanda ana andré andrea andrés antonio beatriz
    bruna bruno camila carla carlos carmen carolina catarina clara claudia cristina daniel daniela
    david diego diogo eduardo elena eva fabio felipe fernanda fernando filipe francisco gabriel
    gabriela guilherme gustavo helena hugo inês isabel javier joana joão jorge josé juan julia
    juliana laura leonardo leticia lucas lucia luis luisa luiz manuel marcelo marcos maria mariana
    marina marta miguel natalia nuno pablo patricia paula paulo pedro rafael raquel renata ricardo
    rita roberto rodrigo rui sara sergio silvia sofia teresa thiago tiago victor vitor"""
)
