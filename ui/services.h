#pragma once

#include "backend/tracking/monitor.h"
#include "ui/background.h"
#include "ui/detection_cache.h"
#include "ui/login/login_prompter.h"

#include <QSettings>

namespace bd {

// The services that all pages share. Member order matters: threads stop before the objects that they use are
// destroyed.
struct Services {
    Services(Backend& backend, QWidget* window)
        : backend(backend), settings(backend.profiles.directory() + "/../window.ini", QSettings::IniFormat),
          keychain(settings), prompter(keychain, window), unattended(keychain, nullptr),
          monitor(backend, &unattended), detectionCache(backend, monitor, background)
    {
    }

    Backend& backend;
    QSettings settings;
    Keychain keychain;
    LoginPrompter prompter;
    LoginPrompter unattended;
    Monitor monitor;
    Background background;
    DetectionCache detectionCache;
};

} // namespace bd
