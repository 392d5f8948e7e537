#pragma once

#include "backend/importers/draft.h"

#include <QMap>

namespace bd {

// The non-empty properties of one profile. The key of a struct member is Struct.member.
using MatlabProperties = QMap<QString, QStringList>;

// Converts `properties` to a draft. `type` is MATLAB's name for the scheduler, if the file has one.
Draft makeMatlabDraft(const QString& name, const QString& type, const MatlabProperties& properties);

} // namespace bd
