"""What HR systems call the standard fields, and the values they put in them."""

import re

from hrassist.files.tables import currencies
from hrassist.files.tables.headers import Vocabulary, fold, spelled, spoken, words

# The export's columns, in its order.
EXPORTED = [
    *("employee_id", "name", "email", "position", "unit", "location", "time_zone", "grade", "status"),
    *("hire_date", "confirmation_date", "manager_id", "unlinked_manager", "pay", "pay_currency", "pay_period"),
    *("activity", "leaving_date", "hrassist_state"),
]
MANAGER_FIELDS = ["manager_id", "manager_email", "manager", "manager_first_name", "manager_last_name"]

_MANAGERS = (
    "manager, line manager, reports to, supervisor, reporting manager, direct manager, immediate supervisor,"
    " direct supervisor, immediate superior, reporting to, reporting officer, superior, boss, vorgesetzter,"
    " vorgesetzte, fuhrungskraft, responsable, jefe, gestor, leidinggevende, responsable hierarchique, superieur"
    " hierarchique, jefe directo, jefe inmediato, reporta a, l1 manager, managed by, supervised by, works under"
)
_IDS = (
    "employee id, employee number, personnel number, staff id, staff number, employee code, personnel id, worker id,"
    " worker number, staff code, pernr, personalnummer, personal number, mitarbeiternummer, matricule, matricula,"
    " matricola, numero empleado, id empleado, personeelsnummer, employee id number, employee ref, staff ref,"
    " employee reference, associate id, file number, payroll number, payroll id, person number, person id, colleague"
    " id, colleague number, team member id, badge id, badge number, clock number, works number, eid, id, id number,"
    " user id, payroll code, codigo empleado, legajo, payroll ref, payroll reference"
)
_FIRST = "first name, given name, forename, given names, forenames, first, fname, vorname, prenom, voornaam, vorna"
_LAST = (
    "last name, surname, family name, last, lname, nachname, familienname, nom de famille, apellido, apellidos,"
    " sobrenome, cognome, achternaam, nachn"
)


def _of_manager(endings: str) -> str:
    return ",".join(f"{manager} {ending}" for manager in _MANAGERS.split(",") for ending in endings.split(","))


NAMES = {
    "employee_id": _IDS,
    "name": "name, full name, employee name, display name, worker name, staff name, name surname, employee, worker,"
    " staff member, team member, colleague, person, preferred name, mitarbeiter, nom complet, nom, nombre completo,"
    " nombre, nome completo, nome, naam, ename, nombre y apellidos, nom et prenom, vollstandiger name",
    "first_name": f"{_FIRST}, preferred first name",
    "last_name": f"{_LAST}, preferred last name",
    "email": "work email, business email, company email, corporate email, office email, official email, work contact"
    " email, work email address, business email address, company email address, email, email address, email id, mail,"
    " email adresse, courriel, correo, correo electronico, adresse email, email professionnel,"
    " official email id, company email id",
    "position": "position, job title, position title, designation, business title, job position, job role, job, role,"
    " title, job profile, occupation, post, stelle, stellenbezeichnung, berufsbezeichnung, poste, fonction, puesto,"
    " cargo, functie, intitule du poste, puesto de trabajo, tatigkeit, assignment name",
    "unit": "unit, department, organization unit, home department, team, business unit, division, section,"
    " supervisory organization, function, abteilung, bereich, departement, service, departamento, reparto, afdeling,"
    " org level 1, functional area",
    "location": "location, work location, office, office location, site, work site, workplace, place of work, branch,"
    " personnel area, duty station, campus, office city, work city, standort, arbeitsort, lieu de travail, ubicacion,"
    " oficina, sede, locatie, centro de trabajo, lugar de trabajo, etablissement, base location, based at,"
    " place of posting, work base",
    "time_zone": "time zone, tz, zeitzone, fuseau horaire, zona horaria",
    "grade": "grade, pay grade, job grade, salary grade, rank, level, job level, band, pay band, job band, salary band,"
    " career level, grade level, pay scale group, pay level, career band, job rank, seniority level, management level,"
    " entgeltgruppe, tarifgruppe, echelon, niveau, nivel, classification",
    "status": "status, employment status, employment type, contract type, employee group, employee type, worker type,"
    " position status, appointment type, contract, beschaftigungsart, vertragsart, statut, type de contrat, estado,"
    " tipo de contrato, assignment category, employment basis",
    "activity": "active, is active, active status, activity status, active flag, active inactive, aktiv, actif",
    "leaving_date": "leaving date, date left, left on, termination date, date terminated, terminated on, term date,"
    " exit date, relieving date, separation date, departure date, employment end date, last working day, last working"
    " date, last day, last day of employment, austrittsdatum, austritt, date sortie, fecha baja, datum uit dienst",
    "hrassist_state": "hrassist state",
    "hire_date": "hire date, date hired, start date, joining date, date joined, join date, entry date, employment date,"
    " employment start date, commencement date, date employed, hired, hired on, joined, joined on, started, started on,"
    " start, doj, original hire date, eintrittsdatum, eintritt, einstellungsdatum, date embauche, date entree, fecha"
    " ingreso, fecha alta, fecha contratacion, data admissao, data assunzione, datum in dienst, fecha"
    " incorporacion, enterprise hire date,"
    " company hire date, employment commenced, date commenced, service start, service start date",
    "confirmation_date": "confirmation date, regularization date, date confirmed, date regularized, confirmed on,"
    " regularized on, final confirmation date, probation end date, probation end, probation ends, probation period end,"
    " probation period end date, probation passed, probation completion date, permanency date, permanent since,"
    " confirmed, probezeitende, ende der probezeit, fin periode essai, fin periodo prueba",
    "manager_id": _of_manager(f"id, number, code, {_IDS}"),
    "manager_email": _of_manager("email, email address"),
    "manager": f"{_MANAGERS}, {_of_manager('name, full name')}",
    "manager_first_name": _of_manager("first name, given name"),
    "manager_last_name": _of_manager("last name, surname, family name"),
    "unlinked_manager": "unlinked manager",
    "pay": "pay, base pay, basic pay, base salary, basic salary, salary, fix salary, fixed salary, fixed pay, pay rate,"
    " base rate, salary rate, wage, wages, wage rate, basic, base, total base pay, bet01, grundgehalt, gehalt,"
    " bruttogehalt, lohn, salaire, salaire base, salario, salario base, sueldo, stipendio, salaris, compensation,"
    " compensation rate, remuneration, ctc, cost to company, base compensation, ordinary earnings rate",
    "pay_currency": "pay currency, salary currency, base pay currency, pay rate currency, compensation currency,"
    " currency, currency code, pay currency code, salary currency code, waers, wahrung, devise, moneda, moeda, valuta",
    "pay_period": "pay period, pay per, paid per, pay rate per, pay basis, salary basis, salary period, salary"
    " interval, pay interval, rate type, pay unit, rate unit, pay rate period, per, salary frequency, compensation"
    " frequency, base pay frequency, rate frequency, pay frequency, frequency, period, gehaltsintervall, pay type,"
    " pay rate type, wage type, salary type, compensation type, pay class, hourly salary, hourly salaried",
}
_VOCABULARY = Vocabulary(
    NAMES, qualifiers="employee staff worker current primary legal work description name amount gross brut bruto"
)

_NAME_ORDER = re.compile(r"\((?:last|first)\b[^()]*\b(?:first|last)\b[^()]*\)", re.IGNORECASE)

_PERIODS = {
    "hour": "hour, hourly, hours, hr, h, stundlich, stunde, horaire",
    "day": "day, daily, days, taglich",
    "week": "week, weekly, weeks, wk, wochentlich",
    "fortnight": "fortnight, fortnightly, biweekly, every two weeks, every other week, every 2 weeks",
    "half_month": "half month, semimonthly, twice a month, twice monthly",
    "month": "month, monthly, mo, mth, pcm, monatlich, monat, mensuel, mensual, mensal",
    "year": "year, yearly, annual, annually, annualized, annualised, annum, pa, yr, jahrlich, jahr, annuel, anual",
}
_PERIOD_OF = {name.replace(" ", ""): period for period, names in _PERIODS.items() for name in names.split(",")}
_COMPOUNDS = {"jahresgehalt": "annual salary", "monatsgehalt": "monthly salary", "stundenlohn": "hourly wage"}
_BASIS_WORDS = re.compile(r"\b(?:salary|salaried|rate|pay|paid|wages?|base|basis|gross|fixed|per|(?:non\W?)?exempt)\b")
NO_PERIOD = "none"

_REHIRED = re.compile(
    r"\b(?:re ?(?:hire|join|employ|instate)|(?:recent|latest|last|current) (?:hire|start)|wiedereintritt|reembauche"
    r"|reingreso)"
)


def period_of(text: str) -> str:
    """The pay period that a cell such as "Bi-Weekly" or "per annum" names."""
    return _PERIOD_OF.get("".join(re.findall(r"[^\W_]+", re.sub(r"^(?:per|an?) ", "", fold(text)))), "")


def basis_of(text: str) -> str:
    """The period in a pay basis such as "Hourly Rate". "Salaried" alone is NO_PERIOD; an unknown word is empty."""
    plain = _COMPOUNDS.get(fold(text), fold(text)).replace("_", " ")
    rest = " ".join(_BASIS_WORDS.sub(" ", plain).split())
    return period_of(rest) if re.search(r"\w", rest) else NO_PERIOD if "salar" in plain else ""


def is_rehire_date(header: str) -> bool:
    text = " ".join(words(header))
    return bool(_REHIRED.search(text)) and "eligib" not in text


def split_period(header: str) -> tuple[list[str], str]:
    """A header's words without its currency and pay period, and that period."""
    currency = currencies.in_header(header)
    parts = [part for part in spelled(_COMPOUNDS.get(fold(header), header)) if part != currency]
    for length in (2, 1):
        for start in range(len(parts) - length + 1):
            if period := period_of(" ".join(parts[start : start + length])):
                return words(" ".join(p for p in parts[:start] + parts[start + length :] if p.lower() != "per")), period
    return words(" ".join(parts)), ""


def match(header: str) -> tuple[str, int] | None:
    """The standard field that a header names, and its rank among the field's names."""
    parts = words(_NAME_ORDER.sub("", header))
    if found := _VOCABULARY.match(parts):
        # Words match in any order, but "Manager's manager" and "Manager of" are other people than the manager.
        is_other = len(parts) > len(set(parts)) or fold(header).endswith(" of")
        return None if found[0] in MANAGER_FIELDS and is_other else found
    rest, period = split_period(header)
    found = _VOCABULARY.match(["pay", "rate"] if period and rest == ["rate"] else rest)
    if found and found[0] == "pay":
        return found
    # Some systems put their own name in front of the id.
    if len(parts) == 3 and parts[1:] == ["employee", "id"] and parts[0] in ("gusto", "workday", "adp", "hr", "hris"):
        return "employee_id", 1000
    return None


def label(header: str, field: str) -> str:
    """The company's word for a standard field: "basic_pay_in_eur" gives "basic pay"."""
    parts = spelled(header)
    if field == "pay" and (currency := currencies.in_header(header)):
        parts = [part for part in parts if part != currency and part.lower() != "in"]
    return spoken(parts) or field
