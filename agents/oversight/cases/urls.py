from django.urls import path, re_path

from agents.oversight.cases import views
from agents.oversight.cases.models import REFERENCE_PATTERN

urlpatterns = [
    path("report/", views.report_concern, name="report-concern"),
    path("cases/", views.case_list, name="case-list"),
    re_path(rf"^cases/(?P<reference>{REFERENCE_PATTERN})/$", views.case_page, name="case"),
    path("chat/<uuid:pk>/case/", views.in_conversation, name="chat-case"),
]
