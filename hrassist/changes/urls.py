from django.urls import path

from hrassist.changes import views

urlpatterns = [path("<int:pk>/withdraw/", views.withdraw, name="change-withdraw")]
