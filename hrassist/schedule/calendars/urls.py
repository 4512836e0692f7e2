from django.urls import path

from hrassist.schedule.calendars import views

urlpatterns = [
    path("link/", views.link, name="calendar-link"),
    path("upload/", views.upload, name="calendar-upload"),
    path("remove/", views.remove, name="calendar-remove"),
]
