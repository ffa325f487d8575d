import java.io.StringReader;
import java.io.StringWriter;
import java.util.function.LongSupplier;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.xml.sax.InputSource;

/** The JDK's XML parser reads a catalogue, and its XSLT compiler's generated code sorts and prints it. */
public class AppXslt implements LongSupplier {
    private static final String STYLE =
        "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>"
        + "<xsl:template match='/'><list total='{sum(//price)}'><xsl:for-each select='//item[price &gt; 20]'>"
        + "<xsl:sort select='price' data-type='number'/><row id='{@id}'><xsl:value-of select='concat(name, price)'/>"
        + "</row></xsl:for-each></list></xsl:template></xsl:stylesheet>";

    private final DocumentBuilderFactory parsers = DocumentBuilderFactory.newInstance();
    private final Templates style;
    private final String catalogue;

    public AppXslt() throws Exception {
        style = TransformerFactory.newInstance().newTemplates(new StreamSource(new StringReader(STYLE)));
        StringBuilder text = new StringBuilder("<items>");
        for (int i = 0; i < 2000; i++) {
            text.append("<item id='").append(i).append("'><name>part &amp; ").append(i * 31).append("</name><price>");
            text.append(i * 7919 % 97).append("</price></item>\n");
        }
        catalogue = text.append("</items>").toString();
    }

    @Override
    public long getAsLong() {
        try {
            var document = parsers.newDocumentBuilder().parse(new InputSource(new StringReader(catalogue)));
            StringWriter out = new StringWriter();
            style.newTransformer().transform(new DOMSource(document), new StreamResult(out));
            return out.toString().hashCode();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
