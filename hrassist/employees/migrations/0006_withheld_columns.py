"""Keep questions away from the sensitive columns that were stored without HR being asked. No value changes."""

import re
from typing import Any

from django.db import migrations, models

# A copy, so that this does the same whatever the importer learns later.
HEADER = re.compile(
    r"\b(race\w*|racial|ethni\w+|hispanic\w*|latin[oax]|indigenous|aboriginal|minority|caste|diversity|citizen\w*"
    r"|nationalit\w+|national origin|country origin|immigra\w+|visa|work (permit|authori[sz]ation)|residen\w+ permit"
    r"|marital\w*|married\w*|marriage (date|status)|(civil|family) status|spouse\w*|maiden|depend[ae]nts|children"
    r"|\w*birth\w*|dob|d o b|born|age|sex|sexual\w*|gender\w*|transgender|lgbt\w*|religio\w+|faith|political\w*"
    r"|trade union|union (member\w*|dues|status)|veteran\w*|military|criminal\w*|convictions?"
    r"|geburts\w+|gbdat|geschlecht|familienstand|staatsangehorigkeit|konfession|kirchensteuer|gewerkschaft\w*"
    r"|naissance|sexe|etat civil|situation familiale|nacimiento|nascimento|nascita|geboorte\w*|edad|sexo|genero"
    r"|estado civil|nacionalidade?)\b"
)
VALUE = re.compile(
    r"(fe)?male|non.?binary|single|married|divorced|widow(ed|er)?|caucasian|asian|hispanic( or latino)?"
    r"|(black or )?african.american|two or more races|(us |non.?)?citizen|christian|catholic|muslim|jewish|hindu"
)


def withhold(apps: Any, schema_editor: Any) -> None:
    extras = list(apps.get_model("employees", "Employee").objects.values_list("extra", flat=True)[:1000])
    for column in apps.get_model("employees", "Column").objects.exclude(kind__in=["standard", "leave"]):
        header = " ".join(word for word in column.key.split("_") if word not in ("of", "de"))
        values = [extra[column.key].lower() for extra in extras if column.key in extra]
        traits = [value for value in values if VALUE.fullmatch(value)]
        if HEADER.search(header) or (len(set(traits)) > 1 and len(traits) > len(values) / 3):
            column.is_withheld = True
            column.save(update_fields=["is_withheld"])


class Migration(migrations.Migration):
    dependencies = [("employees", "0005_group_indexes")]

    operations = [
        migrations.AddField("column", "is_withheld", models.BooleanField(db_default=False, default=False)),
        migrations.RunPython(withhold, migrations.RunPython.noop),
    ]
