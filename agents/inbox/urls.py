from django.urls import path

from agents.inbox import views

urlpatterns = [path("", views.inbox, name="inbox")]
