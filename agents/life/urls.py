from django.urls import path

from agents.life import views

urlpatterns = [
    path("", views.checklist_list, name="checklist-list"),
    path("<uuid:pk>/", views.checklist_page, name="checklist"),
]
