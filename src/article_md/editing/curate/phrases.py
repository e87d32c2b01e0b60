"""Stock phrases and words that only curating looks for, language by language."""

from article_md.editing.folding import phrase_set
from article_md.editing.words import READ_MORE

# What introduces other articles.
POINTERS = READ_MORE | phrase_set("""
    leia, leia aqui, veja, relacionados, mais lidas, mais notícias, você pode gostar
    últimas notícias, lea, lee, lea aquí, lea más, leer también, puedes ver, puedes leer
    puede interesarte, lo más leído, noticias relacionadas, más noticias, sigue leyendo
    otras noticias, outras notícias, other news, weitere nachrichten, quizás te interese
    te recomendamos, read, more, watch, see more, related news, more news
    related coverage, related content, more stories, most read, most popular, popular, trending
    don't miss, must read, up next, you might also like, more from, more on, also on, latest news
    top stories, recommended videos, recommended reading, explore further, explore more
    weitere videos, lesen sie mehr, lesen sie hier, lies auch, mehr dazu, siehe auch
    ähnliche artikel, zum thema, weitere artikel, meistgelesen, auch lesenswert
    das könnte sie auch interessieren, das könnte dich auch interessieren, à voir aussi
    articles similaires, les plus lus, vous aimerez aussi, vedi anche, potrebbe interessarti
    i più letti, les også, læs også, läs också, läs mer, lue myös, czytaj też, zobacz także
    related post, related article, related story, related reading, related reads
    you may also be interested, polecamy, przeczytaj także, przeczytaj też, czytaj więcej
    по теме, ссылки по теме, смотрите также, διαβάστε επίσης, δείτε επίσης, σχετικά άρθρα, 延伸閱讀
    čtěte také, читайте також, ilgili haberler, 相關新聞, 相关新闻, اقرأ أيضا
""")

# What opens the parts of a page that follow the article.
CLOSERS = phrase_set("""
    comentários, deixe um comentário, deixe seu comentário, deixe uma resposta, sobre o autor
    comentarios, deja un comentario, deja una respuesta, sobre el autor, etiquetas
    temas relacionados, comments, leave a comment, leave a reply, about the author, tags
    related topics, join the conversation, filed under, kommentare, kommentar schreiben
    schreibe einen kommentar, über den autor, schlagwörter, commentaires, laisser un commentaire
    à propos de l'auteur, mots clés, commenti, lascia un commento, reacties, kommentarer
    komentarze, tagi, комментарии, теги, σχόλια, ετικέτες, yorumlar, コメント, 标签
    责任编辑, 责编, 编辑
""")

# How a sentence starts when it asks something of the reader.
CALLS = phrase_set("""
    ouça esta, escucha esta, assine, inscreva se, cadastre se, clique aqui, siga o, siga a
    siga nos, baixe o
    participe do nosso, compartilhe, entre no canal, todos os direitos
    suscríbete, suscríbase, suscribete, regístrate, haz clic, síguenos, sigue a
    únete, hazte, apúntate, descarga la, comparte
    todos los derechos, subscribe, sign up, click here, follow us, follow me, follow our
    join us, join our, download the, download our, support us, share this, like this story
    listen to this, donate, all rights reserved, abonnieren sie, abonniere
    folgen sie uns, folge uns, melden sie sich, klicken sie, jetzt anmelden
    alle rechte, abonnez vous, inscrivez vous, suivez nous, cliquez ici, recevez
    tous droits, abbonati, iscriviti, seguici, clicca qui, riproduzione riservata
    get the, get our, never miss, become a, receba, recibe, quer receber, apoie, apoya
    faça login, inicia sesión, inicie sesión, log in, sign in, connectez vous
    подписывайтесь, підписуйтесь
""")

# How a correction or an editor's note starts.
NOTES = phrase_set("""
    correção, erramos, errata, nota da redação, nota do editor, atualização, corrección
    fe de errores, fe de erratas, nota del editor, nota de la redacción, rectificación, correction
    corrections, clarification, editor's note, update, disclosure, an earlier version
    a previous version, this article was amended, this story has been corrected, korrektur
    anmerkung der redaktion, in einer früheren version, rectificatif, précision, ndlr
    note de la rédaction, rettifica, correzione, nota della redazione, sprostowanie, поправка
""")

# What stands between the headline and the site's name in a feed's footer.
FEED_FOOTERS = phrase_set("""
    appeared first, first appeared, apareceu primeiro, publicó primero, apareció primero
    aparece primero, erschien zuerst, apparu en premier, proviene da, verscheen eerst
""")

# How a page claims its rights.
RIGHTS = phrase_set("""
    rights reserved, direitos reservados, derechos reservados, rechte vorbehalten, droits réservés
    riproduzione riservata, rechten voorbehouden, prawa zastrzeżone, права защищены, права захищені
    при перепечатке, hakları saklıdır, 版权所有, 版權所有, 禁止转载
    不得转载, 不得轉載, 書面授權, 书面授权, 無断転載, 무단 전재, 무단전재
""")

# Single words of paywalls and of consent notices. An article may use them too.
PAYWALL_WORDS = phrase_set("""
    assine, assinatura, assinante, assinantes, cadastre, suscríbete, suscriptor, suscriptores
    suscripción, subscribe, subscriber, subscribers, subscription, paywall, login, unlock
    abonnieren, abonnenten, abonnement, abo, einloggen, registrieren, abonnés, abonné, abonnez
    abbonati, abbonato, abbonamento, members, abonnees, abonnent, prenumerant, подписка, подписчиков
""")
CONSENT_WORDS = phrase_set("""
    cookie, cookies, javascript, adblock, adblocker, captcha, consentimento, privacidade
    consentimiento, privacidad, consent, privacy, einwilligung, datenschutzerklärung
    datenschutzhinweise, drittanbieter, consentement, confidentialité
""")
PROMOTION_WORDS = phrase_set("""
    newsletter, newsletters, boletín, inbox, posteingang, infolettre, nieuwsbrief, nyhetsbrev
    whatsapp, telegram, unsubscribe, donate, donation, donations, spenden, affiliate, afiliados
    copyright
""")

# Words that a page uses about itself, but that are a sign only when it addresses the reader.
APPEAL_WORDS = phrase_set("""
    jornalismo, apoie, apoio, redes, aplicativo, periodismo, apoya, apoyo, miembro, socio
    aplicación, journalism, support, membership, member, follow, share, sign, app, email
    commission, podcast, journalismus, unterstützen, unterstütze, unterstützung, folgen, kostenlos
    provision, journalisme, soutenez, soutenir, giornalismo, sostieni, facebook, twitter, instagram
    youtube
""")
READER_WORDS = phrase_set("""
    você, nosso, nossa, nossos, nossas, tu, tus, usted, nuestro, nuestra, nuestros, nuestras, aqui
    you, your, we, our, here, dich, dein, deine, uns, unser, unsere, unseren, unserem, unserer, vous
    votre, notre, ici, tuo, tua, nostro, nostra, nostri
""")

# What precedes the colon in a picture's credit.
CREDITS = phrase_set("""
    foto, fotos, imagem, imagen, crédito, créditos, photo, photograph, image, picture, credit
    image credit, photo credit, bild, bildquelle, crédit, crédit photo, immagine, фото, fotoğraf
    fot
""")
