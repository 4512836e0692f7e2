from django.urls import path

from hrassist.schedule.meetings import views

urlpatterns = [
    path("", views.meeting_list, name="meeting-list"),
    path("<uuid:uid>.ics", views.download, name="meeting-ics"),
]
