#include "tests/support/generated_listings.h"

#include <QFile>

using namespace bd::test;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these.

// Seeds the corpus with one listing per parser. An input's first byte selects the parser.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments)
{
    for (qsizetype index = 0; index < getListingTypes().size(); ++index) {
        if (QFile seed(QString((*arguments)[1]) + '/' + getListingTypes()[index]);
            seed.open(QIODevice::WriteOnly))
            seed.write(char(index) + generateListing(getListingTypes()[index], 2));
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size)
{
    const QByteArray bytes(data, qsizetype(size));
    const QString type = getListingTypes().at(uchar(*bytes.constData()) % getListingTypes().size());
    if (const QString problem = runAllParsers(type, bytes.mid(1)); !problem.isEmpty())
        qFatal("%s: %s", qPrintable(type), qPrintable(problem));
    return 0;
}

// NOLINTEND(readability-identifier-naming)
