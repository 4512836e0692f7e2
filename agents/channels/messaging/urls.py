from django.urls import path

from agents.channels.messaging import views

urlpatterns = [
    path("link/", views.link, name="chat-link"),
    path("<slug:name>/", views.events, name="chat-events"),
]
