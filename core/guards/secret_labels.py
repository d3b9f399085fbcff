"""Secrets after a label that is not in English, or not in ASCII: `Passwort: …`, `数据库密码：…`, `password：…`."""

import re
from collections.abc import Iterator
from functools import cache

from compound_memory.core.guards import secret_values as values
from compound_memory.core.guards.secret_assignments import opens_nothing

# Stems, where the language inflects them.
_PASSWORD = """passwort,kennwort,wachtwoord,wagwoord,mot de passe,mdp,contraseña,contrasena,contrasenya,contrasinal
,senha,palavra-passe,parola,parolă,parool,pasahitz,lösenord,passord,adgangskode,kodeord,lykilorð,salasana,hasło,haslo
,heslo,geslo,lozink,zaporka,jelszó,jelszo,slaptažod,fjalëkalim,şifre,sifre,kata sandi,kata laluan,mật khẩu,mat khau
,nenosiri,nywila,cyfrinair,pasfhocal,парол,лозинк,құпиясөз,нууц үг,κωδικ,συνθηματικ,գաղտնաբառ,პაროლ,סיסמ,كلمة المرور
,كلمة مرور,كلمة السر,رمز عبور,گذرواژه,پسورد,پاس ورڈ,पासवर्ड,পাসওয়ার্ড,கடவுச்சொல்,పాస్‌వర్డ్,รหัสผ่าน
,密码,密碼,口令,パスワード,暗証番号,パスフレーズ,비밀번호,비번,암호,패스워드"""
# These name a cache's key or a parser's token too, so only a random value counts after them.
_KEY = """schlüssel,geheimnis,sleutel,clé,jeton,clave,chave,chiave,segredo,segreto,nyckel,nøgle,nøkkel,avain,klucz,klíč
,kulcs,anahtar,kunci,khóa,ключ,токен,секрет,κλειδί,מפתח,مفتاح,کلید,توکن,कुंजी,टोकन,密钥,秘钥,密鑰,金鑰,私钥,令牌,凭证,トークン
,シークレット,apiキー,アクセスキー,秘密鍵,토큰,시크릿,api 키,비밀 키"""
_PASSWORDS, _KEYS = (tuple(words.replace("\n", "").split(",")) for words in (_PASSWORD, _KEY))
# Among other scripts and full-width signs, the English patterns do not see these.
_BORROWED_PASSWORDS, _BORROWED_KEYS = ("password", "passwd", "passphrase", "pwd"), ("token", "secret", "key")
_BORROWED = (*_BORROWED_PASSWORDS, *_BORROWED_KEYS)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_LABELS = tuple(label for label in (*_PASSWORDS, *_KEYS) if label.isascii())
_OTHER_LABELS = {label: found[0] for label in (*_PASSWORDS, *_KEYS) if (found := _NOT_ASCII.search(label))}

_REACH = 50
_VALUE = r"(?P<value>[A-Za-z0-9!#$%&+/@^_~-][!#-&*+\--:=?-Z^_a-z~]{5,199}+)"
_OPENERS = r"""[\s*"'`“‘„«「『]{0,6}+"""
_SET_TO = re.compile(rf"""[^\W\d]{{0,3}}+[\s*"'`”」】\]]{{0,4}}+[:=：＝]{_OPENERS}{_VALUE}""")
_WORD = re.compile(rf"(?<![A-Za-z0-9/._-]){_VALUE}")
_SENTENCE_END = re.compile(r"[\n。;；]|[.!?] ")
# No list has every language. A label that we cannot read may be one, if what follows looks like nothing else.
_UNREAD_LABEL = re.compile(rf"[:：](?<=[^\W\x00-\x7f].){_OPENERS}{_VALUE}")
# A commit, a digest, a UUID, and a service's id for a thing.
_IDENTIFIER = re.compile(
    r"[0-9a-f]{1,15}|[0-9a-f]{40}|(?:sha256:)?[0-9a-f]{64}|(?:[a-z]+-)+[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}", re.I
)
_MEASURE = re.compile(r"[\d.+-]{1,7}-?[A-Za-z][a-z]+")  # `12-stellig`


def labelled_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    lowered = text.lower()
    labels = list(_ASCII_LABELS)
    if letters := _other_letters(lowered):  # Few texts hold the letters of more than one language.
        labels += [*_BORROWED, *(label for label, letter in _OTHER_LABELS.items() if letter in letters)]
    for label in filter(lowered.__contains__, labels):
        for found in _pattern(label).finditer(text):
            if value := _value_after(text, label, found):
                yield "credential", value.start("value"), value.start("value") + len(_trimmed(value))
    for value in _UNREAD_LABEL.finditer(text) if letters else ():
        if _could_only_be_a_password(word := _trimmed(value)):
            yield "credential", value.start("value"), value.start("value") + len(word)


def _other_letters(text: str) -> set[str]:
    """The text's letters outside ASCII, and the full-width signs that set a value."""
    found = () if text.isascii() else set(_NOT_ASCII.findall(text))
    return {letter for letter in found if letter.isalpha() or letter in "：＝"}


@cache
def _pattern(label: str) -> re.Pattern[str]:
    """The pattern for a label. A long one may end a compound, as in `Datenbankpasswort`; a short one may not."""
    is_short = label.isascii() and len(label) < 7 and label not in _BORROWED
    return re.compile(re.escape(label) + (rf"(?<![a-z].{{{len(label)}}})" if is_short else ""), re.IGNORECASE)


def _value_after(text: str, label: str, found: re.Match[str]) -> re.Match[str] | None:
    start, value = found.end(), _SET_TO.match(text, found.end())
    is_plain = value and label in (*_PASSWORDS, *_BORROWED_PASSWORDS) and _is_made_up(_trimmed(value))
    if not is_plain:
        # Some words may stand between, as in `пароль от базы: …` and `密码是…`.
        stop = _SENTENCE_END.search(text, start, start + _REACH)
        reach = stop.start() if stop else start + _REACH
        words = (word for word in _WORD.finditer(text, start, reach + 200) if word.start() < reach)
        value = next((word for word in words if _is_random(_trimmed(word))), None)
    if value and label in _BORROWED:
        before, between = text[max(0, found.start() - 30) : found.start()], text[start : value.start("value")]
        if not _other_letters(between) or opens_nothing(values.words_of(before)[-1:], values.words_of(between)):
            return None
    return value


def _trimmed(value: re.Match[str]) -> str:
    return value["value"].rstrip(".:?").removesuffix("**")


def _is_made_up(value: str) -> bool:
    says_where_or_what = (values.is_placeholder, values.is_reference, values.is_name, values.is_description)
    if len(value) < 6 or any(says(value) for says in says_where_or_what) or _MEASURE.fullmatch(value):
        return False
    return value.isdigit() or values.looks_made_up(value)


def _is_random(value: str) -> bool:
    longest = max(re.split(r"[-_./:=]", value), key=len)
    is_dense = len(longest) >= 8 and values.looks_random(longest) and not longest.isupper()
    return is_dense and _is_made_up(value) and not _IDENTIFIER.fullmatch(value)


def _could_only_be_a_password(value: str) -> bool:
    """Whether it is random and of mixed case. Ids have one case, or a prefix such as `price_`."""
    has_every_class = all(re.search(letters, value) for letters in ("[a-z]", "[A-Z]", "[0-9]"))
    return 12 <= len(value) <= 40 and has_every_class and not re.search("[-_./:=]", value) and _is_random(value)
