BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE announcements (
	store_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	episode TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (store_id, kind), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "announcements" VALUES(5,'orphaned','None',1.79828543740916919706e+09);
INSERT INTO "announcements" VALUES(3,'loss','24',1.79828543741109323503e+09);
CREATE TABLE authors (
	event_id INTEGER NOT NULL, 
	maker TEXT NOT NULL, 
	origin TEXT, 
	prompt_id INTEGER, 
	is_sought BOOLEAN NOT NULL, 
	PRIMARY KEY (event_id), 
	FOREIGN KEY(event_id) REFERENCES file_events (id) ON DELETE CASCADE
);
INSERT INTO "authors" VALUES(22,'outside',NULL,NULL,1);
INSERT INTO "authors" VALUES(23,'outside',NULL,NULL,0);
INSERT INTO "authors" VALUES(24,'outside',NULL,NULL,0);
INSERT INTO "authors" VALUES(27,'plan',NULL,NULL,0);
INSERT INTO "authors" VALUES(28,'plan',NULL,NULL,0);
INSERT INTO "authors" VALUES(29,'plan',NULL,NULL,0);
INSERT INTO "authors" VALUES(30,'plan',NULL,NULL,0);
CREATE TABLE backlogs (
	store_id INTEGER NOT NULL, 
	changes INTEGER DEFAULT '0' NOT NULL, 
	oldest_at FLOAT, 
	stamp INTEGER DEFAULT '1' NOT NULL, 
	counted INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (store_id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "backlogs" VALUES(1,2,1.79828543571472954749e+09,3,3);
INSERT INTO "backlogs" VALUES(3,1,1.79828543571472954749e+09,2,2);
INSERT INTO "backlogs" VALUES(8,0,NULL,1,1);
CREATE TABLE call_readings (
	path TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	mtime_ns INTEGER NOT NULL, 
	inode TEXT NOT NULL, 
	"offset" INTEGER NOT NULL, 
	mark TEXT NOT NULL, 
	outline TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-home-ada-w-removed/312ab01f-1bd6-4b33-b891-c1dbddeab373.jsonl',47,1798285434509770821,'35',47,'af30fb2942add71f73de4d4d5e834212','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-mnt-stick-photos/2ff6cce5-5c83-45fa-87a7-4e846d5f8170.jsonl',45,1798285434509928937,'40',45,'0bbdc43b7cc9a4c2dda8019200c8ddf4','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-home-ada-w-api/dcbe6200-7c0b-4b69-9607-199008ae94c0.jsonl',43,1798285434508964400,'17',43,'875e9a37b87c100d5a6fcd9a51b36b81','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-home-ada-w-spike/561eb466-0dc4-4a82-8770-34e15114d862.jsonl',45,1798285434509582209,'30',45,'ecad87413f656cead929b8c54285dab6','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-mnt-retired-app/d6f0e0bc-ac67-440b-a488-d70ec6ba43f7.jsonl',44,1798285434510073593,'45',44,'2150da0d04f677cc44063507c1e0383b','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
INSERT INTO "call_readings" VALUES('/home/ada/.claude/projects/-home-ada-w-old/06ec0446-2778-4540-ae96-b80599897462.jsonl',43,1798285434509269898,'24',43,'e043cef3060540dc040798c9d74e81f4','{"calls": [], "unanswered": {}, "prompts": [], "titles": {}, "began": 0}');
CREATE TABLE checkups (
	store_id INTEGER NOT NULL, 
	stamp TEXT NOT NULL, 
	note_errors INTEGER NOT NULL, 
	note_warnings INTEGER NOT NULL, 
	place_errors INTEGER NOT NULL, 
	place_warnings INTEGER NOT NULL, 
	overflow TEXT, 
	PRIMARY KEY (store_id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "checkups" VALUES(1,X'373534333830363233203630333439444339394438344645354431323731314443343639343346424644204558495354494E472070726573656E74202F686F6D652F6164612F772F6170692020',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(2,X'373534333830363233204230453630373430454142304344344534454331324235444439454231313041204F525048414E4544206D6F766564202F686F6D652F6164612F772F6F6C6420202F686F6D652F6164612F772F73686F70',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(3,X'3735343338303632332042463836383332364532344131453137333033383444454144363239444234372052454D4F5645442072656D6F766564202F686F6D652F6164612F772F72656D6F7665642020',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(4,X'373534333830363233203131393044323144424442424533423942464436423142304133453339443646204F525048414E4544206D697373696E67202F686F6D652F6164612F772F7370696B652020',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(5,X'373534333830363233204535443230344645443144434546463846394143414334373330443145353139204F525048414E4544206D697373696E67202F6D6E742F726574697265642F6170702020',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(6,X'37353433383036323320383034424545443435313036304443374138304343443538313731384344323920554E5245534F4C564544206F66666C696E6520205B222F6D6E742F737469636B2F70686F746F73225D20',0,0,0,0,NULL);
INSERT INTO "checkups" VALUES(7,X'373534333830363233203943363635393343433130453230303039314233383033453935303043324137204558495354494E472070726573656E74202020',0,1,0,0,NULL);
INSERT INTO "checkups" VALUES(8,X'373534333830363233203638354538413036323732443645434242414538363642463142463339333243204558495354494E472070726573656E74202F686F6D652F6164612F772F73686F702020',0,0,0,0,NULL);
CREATE TABLE contents (
	digest TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "contents" VALUES('ea8a2a291ff4bf1dbcacef193e29af7f5939d85d7b65644c9b02bbad0daa3a4c',X'480DD35588768CD548D4CB4DD1E4020013C70302');
INSERT INTO "contents" VALUES('5fa9500fb1ccd87c4b01257088a6a4966624ab22fac3fc9f7449076c5211db22',X'480D4B5448CB2C2A2E010009C002AA');
INSERT INTO "contents" VALUES('c8687a08aa5d6ed2044328fa6a697ab8e96dc34291e8c2034ae8c38e6fcc6d65',X'480D4B5448020001C800E4');
INSERT INTO "contents" VALUES('7de84bf969b78f134cdacd7ffc3918841b2631ffaafe353a0671ce2fa5315507',X'480D4B5478B263EDB369ED0A79F925A9BC5C003E5D06BB');
INSERT INTO "contents" VALUES('41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',X'480DD35588762ACDCC495128C9CFCF89D5482ACDCC49D12DC9CFCFD1CB4DD15478D4304521A9343327A558A1A8344FA13CB324432137313B950B00293113F1');
INSERT INTO "contents" VALUES('6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',X'480DD3D5D5E5CA4BCC4DB552482ACDCC49D12DC9CFCFE12AA92C48B5522828CACF4A4D2EE1D2D5D5E5722ACDCC492956282ACD5328CF2CC950C84DCC4ED5E3020062B713EA');
INSERT INTO "contents" VALUES('198f9775471565044875002eb8e184c2e8a3355b3745a4451c4ca90102081e4f',X'480D4B54284ACDCD2F4B4D51282EC92F4A05002C7805C1');
INSERT INTO "contents" VALUES('6a8ef5c62271671860e89c3d84b6b2c0d028f290746372f69b3ff20d1ea28c65',X'480DD3558876CFCF4B8DD548CFCF4BD5CB4DD1E4020035C10592');
INSERT INTO "contents" VALUES('5452018e5a74d997751ade1d5dd3fec2010e87369792c366eb734800a88df6f1',X'480D4B54284E4DCECF4B01000CB402FE');
INSERT INTO "contents" VALUES('2426a9354c952dd1b2c19077390366951028eaf6132d92237c50bd1c10bd6462',X'480D05C1B10D80300C04C0DE53FC025E201DA358D80548F8A3F029D89E3B77B78EA706C29B2A177D77D2B2DE735D53177BE040530511BB93F6942243310CD0376B602EDE75CADCDDEC40530511BB93F6036256203D');
INSERT INTO "contents" VALUES('23f4b16d9a5c924a358d6a69b81f7eba41e352c43dd62e2ab29c94b6b456bce8',X'480D05C1B10DC0200C04C09E29BE84C2ECE0391005925DE26FEC3E4364C24C923BC1D2DDCFBC369A602982E948A2C2B8FB9160BA24A5C238AF0D7CCF0B45301D495418DB0FEE2816AE');
CREATE TABLE deliveries (
	notice_id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	attempts INTEGER DEFAULT '0' NOT NULL, 
	tried_at FLOAT DEFAULT '0' NOT NULL, 
	error TEXT, 
	PRIMARY KEY (notice_id, channel), 
	FOREIGN KEY(notice_id) REFERENCES notices (id) ON DELETE CASCADE
);
INSERT INTO "deliveries" VALUES('orphaned-2000e4e757f2e3e4','command',1,1.79828543742035102843e+09,'false exited with 1');
INSERT INTO "deliveries" VALUES('loss-a49222aee0ab109d','command',1,1.79828543742628860473e+09,'false exited with 1');
CREATE TABLE file_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	store_id INTEGER NOT NULL, 
	file TEXT, 
	event TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	found_by TEXT NOT NULL, 
	old_file TEXT, 
	digest TEXT, 
	size INTEGER, 
	mtime_ns INTEGER, 
	on_purpose BOOLEAN DEFAULT '0' NOT NULL, 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "file_events" VALUES(1,1,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(2,1,'MEMORY.md','created',1.79828543518000292774e+09,'scan',NULL,'ea8a2a291ff4bf1dbcacef193e29af7f5939d85d7b65644c9b02bbad0daa3a4c',12,1798285434508766413,0);
INSERT INTO "file_events" VALUES(3,1,'a.md','created',1.79828543518000292774e+09,'scan',NULL,'5fa9500fb1ccd87c4b01257088a6a4966624ab22fac3fc9f7449076c5211db22',7,1798285434508802971,0);
INSERT INTO "file_events" VALUES(4,1,'b.md','created',1.79828543518000292774e+09,'scan',NULL,'c8687a08aa5d6ed2044328fa6a697ab8e96dc34291e8c2034ae8c38e6fcc6d65',3,1798285434508834761,0);
INSERT INTO "file_events" VALUES(5,1,X'636166E92E6D64','created',1.79828543518000292774e+09,'scan',NULL,'7de84bf969b78f134cdacd7ffc3918841b2631ffaafe353a0671ce2fa5315507',15,1798285434508996731,0);
INSERT INTO "file_events" VALUES(6,2,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(7,2,'MEMORY.md','created',1.79828543518000292774e+09,'scan',NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',55,1798285434509090075,0);
INSERT INTO "file_events" VALUES(8,2,'build-tool.md','created',1.79828543518000292774e+09,'scan',NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',61,1798285434509135727,0);
INSERT INTO "file_events" VALUES(9,3,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(10,3,'kept.md','created',1.79828543518000292774e+09,'scan',NULL,'198f9775471565044875002eb8e184c2e8a3355b3745a4451c4ca90102081e4f',15,1798285434509662703,0);
INSERT INTO "file_events" VALUES(11,4,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(12,4,'MEMORY.md','created',1.79828543518000292774e+09,'scan',NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',55,1798285434509374262,0);
INSERT INTO "file_events" VALUES(13,4,'build-tool.md','created',1.79828543518000292774e+09,'scan',NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',61,1798285434509419029,0);
INSERT INTO "file_events" VALUES(14,5,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(15,5,'MEMORY.md','created',1.79828543518000292774e+09,'scan',NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',55,1798285434509980945,0);
INSERT INTO "file_events" VALUES(16,5,'build-tool.md','created',1.79828543518000292774e+09,'scan',NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',61,1798285434510004202,0);
INSERT INTO "file_events" VALUES(17,6,NULL,'created',1.79828543518000292774e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(18,6,'MEMORY.md','created',1.79828543518000292774e+09,'scan',NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',55,1798285434509833958,0);
INSERT INTO "file_events" VALUES(19,6,'build-tool.md','created',1.79828543518000292774e+09,'scan',NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',61,1798285434509859921,0);
INSERT INTO "file_events" VALUES(20,7,NULL,'created',1.79828543519222831727e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(21,7,'MEMORY.md','created',1.79828543519222831727e+09,'scan',NULL,'6a8ef5c62271671860e89c3d84b6b2c0d028f290746372f69b3ff20d1ea28c65',18,1798285434510190101,0);
INSERT INTO "file_events" VALUES(22,1,'a.md','modified',1.79828543571472954749e+09,'scan',NULL,'5452018e5a74d997751ade1d5dd3fec2010e87369792c366eb734800a88df6f1',8,1798285435275355530,0);
INSERT INTO "file_events" VALUES(23,1,'b.md','deleted',1.79828543571472954749e+09,'scan',NULL,'c8687a08aa5d6ed2044328fa6a697ab8e96dc34291e8c2034ae8c38e6fcc6d65',3,1798285434508834761,0);
INSERT INTO "file_events" VALUES(24,3,'kept.md','deleted',1.79828543571472954749e+09,'scan',NULL,'198f9775471565044875002eb8e184c2e8a3355b3745a4451c4ca90102081e4f',15,1798285434509662703,0);
INSERT INTO "file_events" VALUES(25,3,NULL,'deleted',1.79828543571472954749e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(26,8,NULL,'created',1.79828543589744329449e+09,'scan',NULL,NULL,NULL,NULL,0);
INSERT INTO "file_events" VALUES(27,8,'MEMORY.md','created',1.79828543589744329449e+09,'scan',NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',55,1798285434509090075,0);
INSERT INTO "file_events" VALUES(28,8,'build-tool.md','created',1.79828543589744329449e+09,'scan',NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',61,1798285434509135727,0);
INSERT INTO "file_events" VALUES(29,1,'MEMORY.md','modified',1.79828543791594219203e+09,'scan',NULL,'23f4b16d9a5c924a358d6a69b81f7eba41e352c43dd62e2ab29c94b6b456bce8',69,1798285437894789792,0);
INSERT INTO "file_events" VALUES(30,1,'a-note-to-undo.md','created',1.79828543791594219203e+09,'scan',NULL,'2426a9354c952dd1b2c19077390366951028eaf6132d92237c50bd1c10bd6462',99,1798285437894789792,0);
CREATE TABLE files (
	store_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	mtime_ns INTEGER NOT NULL, 
	ctime_ns INTEGER NOT NULL, 
	is_note BOOLEAN NOT NULL, 
	digest TEXT, 
	retired BOOLEAN DEFAULT '0' NOT NULL, 
	PRIMARY KEY (store_id, path), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "files" VALUES(1,'MEMORY.md',69,1798285437894789792,1798285437900083502,1,'23f4b16d9a5c924a358d6a69b81f7eba41e352c43dd62e2ab29c94b6b456bce8',0);
INSERT INTO "files" VALUES(1,'a-note-to-undo.md',99,1798285437894789792,1798285437899933615,1,'2426a9354c952dd1b2c19077390366951028eaf6132d92237c50bd1c10bd6462',0);
INSERT INTO "files" VALUES(1,'a.md',8,1798285435275355530,1798285435275355530,1,'5452018e5a74d997751ade1d5dd3fec2010e87369792c366eb734800a88df6f1',0);
INSERT INTO "files" VALUES(1,X'636166E92E6D64',15,1798285434508996731,1798285434508996731,1,'7de84bf969b78f134cdacd7ffc3918841b2631ffaafe353a0671ce2fa5315507',0);
INSERT INTO "files" VALUES(2,'MEMORY.md',55,1798285434509090075,1798285434509090075,1,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',0);
INSERT INTO "files" VALUES(2,'build-tool.md',61,1798285434509135727,1798285434509135727,1,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',0);
INSERT INTO "files" VALUES(4,'MEMORY.md',55,1798285434509374262,1798285434509374262,1,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',0);
INSERT INTO "files" VALUES(4,'build-tool.md',61,1798285434509419029,1798285434509419029,1,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',0);
INSERT INTO "files" VALUES(5,'MEMORY.md',55,1798285434509980945,1798285434509980945,1,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',0);
INSERT INTO "files" VALUES(5,'build-tool.md',61,1798285434510004202,1798285434510004202,1,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',0);
INSERT INTO "files" VALUES(6,'MEMORY.md',55,1798285434509833958,1798285434509833958,1,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',0);
INSERT INTO "files" VALUES(6,'build-tool.md',61,1798285434509859921,1798285434509859921,1,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',0);
INSERT INTO "files" VALUES(7,'MEMORY.md',18,1798285434510190101,1798285434510190101,1,'6a8ef5c62271671860e89c3d84b6b2c0d028f290746372f69b3ff20d1ea28c65',0);
INSERT INTO "files" VALUES(8,'MEMORY.md',55,1798285434509090075,1798285435868822264,1,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',0);
INSERT INTO "files" VALUES(8,'build-tool.md',61,1798285434509135727,1798285435868614001,1,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',0);
CREATE TABLE launches (
	root_id INTEGER NOT NULL, 
	directory TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (root_id, directory), 
	FOREIGN KEY(root_id) REFERENCES roots (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "launches" VALUES(1,'/home/ada/w/api',1.79828543450896430021e+09);
INSERT INTO "launches" VALUES(1,'/home/ada/w/old',1798285434.50927);
INSERT INTO "launches" VALUES(1,'/home/ada/w/removed',1.79828543450977087017e+09);
INSERT INTO "launches" VALUES(1,'/home/ada/w/spike',1.79828543450958228113e+09);
INSERT INTO "launches" VALUES(1,'/mnt/retired/app',1.79828543451007366181e+09);
INSERT INTO "launches" VALUES(1,'/mnt/stick/photos',1.79828543450992894177e+09);
CREATE TABLE marks (
	name TEXT NOT NULL, 
	value TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "marks" VALUES('thinned','{"at": 1798285435.2363055}');
INSERT INTO "marks" VALUES('backup','{"at": 1798285435.2413254, "state": "847c7382d50743e10f27e441e48fb879"}');
INSERT INTO "marks" VALUES('guards','[30, 1798285437.9325256, [], [], []]');
INSERT INTO "marks" VALUES('authors','30');
CREATE TABLE notices (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	subjects TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "notices" VALUES('orphaned-2000e4e757f2e3e4','orphaned',1.79828543740916919706e+09,'[[5, "None"]]');
INSERT INTO "notices" VALUES('loss-a49222aee0ab109d','loss',1.79828543741109323503e+09,'[[3, "24"]]');
CREATE TABLE operations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	summary TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	state TEXT NOT NULL, 
	relinks TEXT
);
INSERT INTO "operations" VALUES(1,'Relink ~/w/old to ~/w/shop',1.79828543586186408997e+09,'done','[[2, null, "/home/ada/w/shop", "/home/ada/.claude/projects/-home-ada-w-shop/memory", "moved", false]]');
INSERT INTO "operations" VALUES(2,'Add a note to ~/w/api',1.79828543789694714543e+09,'done',NULL);
CREATE TABLE projects (
	root_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	fingerprint BLOB, 
	has_cwd BOOLEAN NOT NULL, 
	PRIMARY KEY (root_id, name), 
	FOREIGN KEY(root_id) REFERENCES roots (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "projects" VALUES(1,'-home-ada-w-api',X'A31E4291C77CE8745858495272A25278',1);
INSERT INTO "projects" VALUES(1,'-home-ada-w-old',X'2821533C3B3C9635C7EC10A66A19A7B0',1);
INSERT INTO "projects" VALUES(1,'-home-ada-w-removed',X'8FB6C1E94AFD4D643EB3F116BBBF37AB',1);
INSERT INTO "projects" VALUES(1,'-home-ada-w-shop',X'4CC5434A18B427043FBF338D019C5811',0);
INSERT INTO "projects" VALUES(1,'-home-ada-w-spike',X'84CF4EBF5B67BD349875909C4D89C9F5',1);
INSERT INTO "projects" VALUES(1,'-mnt-retired-app',X'3A8ABBA7E78A36B8AF814AD0C5669531',1);
INSERT INTO "projects" VALUES(1,'-mnt-stick-photos',X'6C80B15E630D782F8B45A8F363443425',1);
CREATE TABLE prompts (
	id INTEGER NOT NULL, 
	session TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	title TEXT, 
	text TEXT, 
	directory TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE readings (
	root_id INTEGER NOT NULL, 
	project TEXT NOT NULL, 
	file TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	mtime_ns INTEGER NOT NULL, 
	inode TEXT NOT NULL, 
	"offset" INTEGER NOT NULL, 
	mark BLOB NOT NULL, 
	finished BOOLEAN NOT NULL, 
	directory TEXT, 
	PRIMARY KEY (root_id, project, file), 
	FOREIGN KEY(root_id) REFERENCES roots (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "readings" VALUES(1,'','history.jsonl',78,1798285434510132685,'46',78,X'393932AAFF6473F143091FB8E79F62D5',1,NULL);
INSERT INTO "readings" VALUES(1,'-home-ada-w-api','dcbe6200-7c0b-4b69-9607-199008ae94c0.jsonl',43,1798285434508964400,'17',43,X'875E9A37B87C100D5A6FCD9A51B36B81',1,'/home/ada/w/api');
INSERT INTO "readings" VALUES(1,'-home-ada-w-old','06ec0446-2778-4540-ae96-b80599897462.jsonl',43,1798285434509269898,'24',43,X'E043CEF3060540DC040798C9D74E81F4',1,'/home/ada/w/old');
INSERT INTO "readings" VALUES(1,'-home-ada-w-removed','312ab01f-1bd6-4b33-b891-c1dbddeab373.jsonl',47,1798285434509770821,'35',47,X'AF30FB2942ADD71F73DE4D4D5E834212',1,'/home/ada/w/removed');
INSERT INTO "readings" VALUES(1,'-home-ada-w-spike','561eb466-0dc4-4a82-8770-34e15114d862.jsonl',45,1798285434509582209,'30',45,X'ECAD87413F656CEAD929B8C54285DAB6',1,'/home/ada/w/spike');
INSERT INTO "readings" VALUES(1,'-mnt-retired-app','d6f0e0bc-ac67-440b-a488-d70ec6ba43f7.jsonl',44,1798285434510073593,'45',44,X'2150DA0D04F677CC44063507C1E0383B',1,'/mnt/retired/app');
INSERT INTO "readings" VALUES(1,'-mnt-stick-photos','2ff6cce5-5c83-45fa-87a7-4e846d5f8170.jsonl',45,1798285434509928937,'40',45,X'0BBDC43B7CC9A4C2DDA8019200C8DDF4',1,'/mnt/stick/photos');
CREATE TABLE recorded (
	name TEXT NOT NULL, 
	root_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	PRIMARY KEY (name, root_id, path), 
	FOREIGN KEY(root_id) REFERENCES roots (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "recorded" VALUES('-',1,'/');
INSERT INTO "recorded" VALUES('-home',1,'/home');
INSERT INTO "recorded" VALUES('-home-ada',1,'/home/ada');
INSERT INTO "recorded" VALUES('-home-ada-w',1,'/home/ada/w');
INSERT INTO "recorded" VALUES('-home-ada-w-api',1,'/home/ada/w/api');
INSERT INTO "recorded" VALUES('-home-ada-w-old',1,'/home/ada/w/old');
INSERT INTO "recorded" VALUES('-home-ada-w-removed',1,'/home/ada/w/removed');
INSERT INTO "recorded" VALUES('-home-ada-w-shop',1,'/home/ada/w/shop');
INSERT INTO "recorded" VALUES('-home-ada-w-spike',1,'/home/ada/w/spike');
INSERT INTO "recorded" VALUES('-mnt',1,'/mnt');
INSERT INTO "recorded" VALUES('-mnt-retired',1,'/mnt/retired');
INSERT INTO "recorded" VALUES('-mnt-retired-app',1,'/mnt/retired/app');
INSERT INTO "recorded" VALUES('-mnt-stick',1,'/mnt/stick');
INSERT INTO "recorded" VALUES('-mnt-stick-photos',1,'/mnt/stick/photos');
CREATE TABLE relinks (
	id INTEGER NOT NULL, 
	store_id INTEGER NOT NULL, 
	folder TEXT NOT NULL, 
	workspace TEXT NOT NULL, 
	bond TEXT NOT NULL, 
	through INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	operation_id INTEGER, 
	is_automatic BOOLEAN DEFAULT '0' NOT NULL, 
	is_undone BOOLEAN DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "relinks" VALUES(1,2,'/home/ada/.claude/projects/-home-ada-w-shop/memory','/home/ada/w/shop','moved',25,1.79828543587086367612e+09,1,0,0);
CREATE TABLE reviews (
	id INTEGER NOT NULL, 
	store_id INTEGER NOT NULL, 
	through INTEGER NOT NULL, 
	file TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	operation_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
CREATE TABLE roots (
	id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	remote BOOLEAN DEFAULT '0' NOT NULL, 
	active BOOLEAN DEFAULT '1' NOT NULL, 
	problem TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (path)
);
INSERT INTO "roots" VALUES(1,'/home/ada/.claude',0,1,NULL);
CREATE TABLE scans (
	id INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "scans" VALUES(1,1.79828543519505238529e+09);
INSERT INTO "scans" VALUES(2,1.7982854357667269707e+09);
INSERT INTO "scans" VALUES(3,1.7982854359158201218e+09);
INSERT INTO "scans" VALUES(4,1.79828543637464070316e+09);
INSERT INTO "scans" VALUES(5,1.79828543689977431293e+09);
INSERT INTO "scans" VALUES(6,1.79828543697491931912e+09);
INSERT INTO "scans" VALUES(7,1.79828543737074089052e+09);
INSERT INTO "scans" VALUES(8,1.79828543786553478236e+09);
INSERT INTO "scans" VALUES(9,1.7982854379277427196e+09);
INSERT INTO "scans" VALUES(10,1798285438.39629);
CREATE TABLE spans (
	id INTEGER NOT NULL, 
	store_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	path TEXT, 
	moved_to TEXT, 
	orphaned_since FLOAT, 
	since FLOAT NOT NULL, 
	until FLOAT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "spans" VALUES(1,1,'EXISTING','present','witnessed','/home/ada/w/api',NULL,NULL,1.79828543518000292774e+09,NULL);
INSERT INTO "spans" VALUES(2,2,'EXISTING','present','recorded','/home/ada/w/old',NULL,NULL,1.79828543518000292774e+09,1.79828543571472954749e+09);
INSERT INTO "spans" VALUES(3,3,'EXISTING','present','recorded','/home/ada/w/removed',NULL,NULL,1.79828543518000292774e+09,1.79828543571472954749e+09);
INSERT INTO "spans" VALUES(4,4,'EXISTING','present','recorded','/home/ada/w/spike',NULL,NULL,1.79828543518000292774e+09,1.79828543571472954749e+09);
INSERT INTO "spans" VALUES(5,5,'UNRESOLVED','offline','recorded',NULL,NULL,NULL,1.79828543518000292774e+09,1.79828543696386218076e+09);
INSERT INTO "spans" VALUES(6,6,'UNRESOLVED','offline','recorded',NULL,NULL,NULL,1.79828543518000292774e+09,NULL);
INSERT INTO "spans" VALUES(7,7,'EXISTING','present','name',NULL,NULL,NULL,1.79828543519222831727e+09,NULL);
INSERT INTO "spans" VALUES(8,2,'ORPHANED','moved','witnessed','/home/ada/w/old','/home/ada/w/shop',1.79828543571472954749e+09,1.79828543571472954749e+09,NULL);
INSERT INTO "spans" VALUES(9,3,'REMOVED','removed','recorded','/home/ada/w/removed',NULL,NULL,1.79828543571472954749e+09,NULL);
INSERT INTO "spans" VALUES(10,4,'ORPHANED','missing','witnessed','/home/ada/w/spike',NULL,1.79828543571472954749e+09,1.79828543571472954749e+09,NULL);
INSERT INTO "spans" VALUES(11,8,'EXISTING','present','witnessed','/home/ada/w/shop',NULL,NULL,1.79828543589744329449e+09,NULL);
INSERT INTO "spans" VALUES(12,5,'ORPHANED','missing','declared','/mnt/retired/app',NULL,1.79828543696386218076e+09,1.79828543696386218076e+09,NULL);
CREATE TABLE steps (
	operation_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	source TEXT, 
	"before" TEXT, 
	before_mtime_ns INTEGER, 
	"after" TEXT, 
	after_mtime_ns INTEGER, 
	mode INTEGER NOT NULL, 
	new_folders TEXT, link_to TEXT, origin TEXT, 
	PRIMARY KEY (operation_id, position), 
	FOREIGN KEY(operation_id) REFERENCES operations (id) ON DELETE CASCADE
);
INSERT INTO "steps" VALUES(1,0,'/home/ada/.claude/projects/-home-ada-w-shop/memory/build-tool.md',NULL,NULL,NULL,'6fdaca927de055c64f97c6f3b65bd796d29e6ad4f76e9173cdb30ba945580b21',1798285434509135727,420,'["/home/ada/.claude/projects/-home-ada-w-shop/memory", "/home/ada/.claude/projects/-home-ada-w-shop"]',NULL,NULL);
INSERT INTO "steps" VALUES(1,1,'/home/ada/.claude/projects/-home-ada-w-shop/memory/MEMORY.md',NULL,NULL,NULL,'41743632388f325fb99e9669639c2b55d5a2821cabd9ffa6ff2ba826cfe4e93b',1798285434509090075,420,'["/home/ada/.claude/projects/-home-ada-w-shop/memory", "/home/ada/.claude/projects/-home-ada-w-shop"]',NULL,NULL);
INSERT INTO "steps" VALUES(2,0,'/home/ada/.claude/projects/-home-ada-w-api/memory/a-note-to-undo.md',NULL,NULL,NULL,'2426a9354c952dd1b2c19077390366951028eaf6132d92237c50bd1c10bd6462',1798285437894789792,384,NULL,NULL,NULL);
INSERT INTO "steps" VALUES(2,1,'/home/ada/.claude/projects/-home-ada-w-api/memory/MEMORY.md',NULL,'ea8a2a291ff4bf1dbcacef193e29af7f5939d85d7b65644c9b02bbad0daa3a4c',1798285434508766413,'23f4b16d9a5c924a358d6a69b81f7eba41e352c43dd62e2ab29c94b6b456bce8',1798285437894789792,420,NULL,NULL,NULL);
CREATE TABLE stores (
	id INTEGER NOT NULL, 
	root_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	project TEXT, 
	owned BOOLEAN DEFAULT '1' NOT NULL, 
	real_folder TEXT, 
	mount_point TEXT, 
	fingerprint BLOB, 
	file_count INTEGER DEFAULT '0' NOT NULL, 
	note_count INTEGER DEFAULT '0' NOT NULL, 
	total_size_bytes INTEGER DEFAULT '0' NOT NULL, 
	modified_at FLOAT, 
	status TEXT, 
	reason TEXT, 
	evidence TEXT, 
	path TEXT, 
	candidates TEXT, 
	moved_to TEXT, 
	detail TEXT, 
	concerns TEXT, 
	since FLOAT, 
	orphaned_since FLOAT, 
	existing_at FLOAT, 
	pinned BOOLEAN DEFAULT '0' NOT NULL, 
	pin_reason TEXT, 
	declaration TEXT, 
	declared_path TEXT, 
	relinked_to TEXT, 
	relinked_through INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(root_id) REFERENCES roots (id) ON DELETE CASCADE, 
	UNIQUE (folder)
);
INSERT INTO "stores" VALUES(1,1,'project','-home-ada-w-api','/home/ada/.claude/projects/-home-ada-w-api/memory','-home-ada-w-api',1,'/home/ada/.claude/projects/-home-ada-w-api/memory','/home',X'60349DC99D84FE5D12711DC46943FBFD',4,4,191,1798285437.89479,'EXISTING','present','witnessed','/home/ada/w/api',NULL,NULL,NULL,NULL,1.79828543518000292774e+09,NULL,1.79828543518000292774e+09,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stores" VALUES(2,1,'project','-home-ada-w-old','/home/ada/.claude/projects/-home-ada-w-old/memory','-home-ada-w-old',1,'/home/ada/.claude/projects/-home-ada-w-old/memory','/home',X'B0E60740EAB0CD4E4EC12B5DD9EB110A',2,2,116,1.79828543450913572307e+09,'ORPHANED','moved','witnessed','/home/ada/w/old',NULL,'/home/ada/w/shop',NULL,NULL,1.79828543571472954749e+09,1.79828543571472954749e+09,1.79828543518000292774e+09,0,NULL,NULL,NULL,'/home/ada/w/shop',25);
INSERT INTO "stores" VALUES(3,1,'project','-home-ada-w-removed','/home/ada/.claude/projects/-home-ada-w-removed/memory','-home-ada-w-removed',1,'/home/ada/.claude/projects/-home-ada-w-removed/memory','/home',X'BF868326E24A1E1730384DEAD629DB47',0,0,0,NULL,'REMOVED','removed','recorded','/home/ada/w/removed',NULL,NULL,NULL,NULL,1.79828543571472954749e+09,NULL,1.79828543518000292774e+09,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stores" VALUES(4,1,'project','-home-ada-w-spike','/home/ada/.claude/projects/-home-ada-w-spike/memory','-home-ada-w-spike',1,'/home/ada/.claude/projects/-home-ada-w-spike/memory','/home',X'1190D21DBDBBE3B9BFD6B1B0A3E39D6F',2,2,116,1.79828543450941896438e+09,'ORPHANED','missing','witnessed','/home/ada/w/spike',NULL,NULL,NULL,NULL,1.79828543571472954749e+09,1.79828543571472954749e+09,1.79828543518000292774e+09,1,'on the archive disk',NULL,NULL,NULL,NULL);
INSERT INTO "stores" VALUES(5,1,'project','-mnt-retired-app','/home/ada/.claude/projects/-mnt-retired-app/memory','-mnt-retired-app',1,'/home/ada/.claude/projects/-mnt-retired-app/memory','/home',X'E5D204FED1DCEFF8F9ACAC4730D1E519',2,2,116,1.79828543451000428198e+09,'ORPHANED','missing','declared','/mnt/retired/app',NULL,NULL,NULL,NULL,1.79828543696386218076e+09,1.79828543696386218076e+09,NULL,0,NULL,'{"path": null, "gone": true, "live": []}',NULL,NULL,NULL);
INSERT INTO "stores" VALUES(6,1,'project','-mnt-stick-photos','/home/ada/.claude/projects/-mnt-stick-photos/memory','-mnt-stick-photos',1,'/home/ada/.claude/projects/-mnt-stick-photos/memory','/home',X'804BEED451060DC7A80CCD581718CD29',2,2,116,1.79828543450985980033e+09,'UNRESOLVED','offline','recorded',NULL,'["/mnt/stick/photos"]',NULL,'drives come and go under /mnt','["/mnt/stick/photos"]',1.79828543518000292774e+09,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stores" VALUES(7,1,'agent-user','agent:reviewer','/home/ada/.claude/agent-memory/reviewer',NULL,0,'/home/ada/.claude/agent-memory/reviewer','/home',X'9C66593CC10E200091B3803E9500C2A7',1,1,18,1798285434.51019,'EXISTING','present','name',NULL,NULL,NULL,NULL,NULL,1.79828543519222831727e+09,NULL,1.79828543519222831727e+09,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "stores" VALUES(8,1,'project','-home-ada-w-shop','/home/ada/.claude/projects/-home-ada-w-shop/memory','-home-ada-w-shop',1,'/home/ada/.claude/projects/-home-ada-w-shop/memory','/home',X'685E8A06272D6ECBBAE866BF1BF3932C',2,2,116,1.79828543450913572307e+09,'EXISTING','present','witnessed','/home/ada/w/shop',NULL,NULL,NULL,NULL,1.79828543589744329449e+09,NULL,1.79828543589744329449e+09,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE tallies (
	id INTEGER NOT NULL, 
	store_id INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	file_count INTEGER NOT NULL, 
	note_count INTEGER NOT NULL, 
	total_size_bytes INTEGER NOT NULL, 
	modified_at FLOAT, 
	changes INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "tallies" VALUES(1,1,1.79828543518000292774e+09,4,4,37,1.7982854345089967251e+09,0);
INSERT INTO "tallies" VALUES(2,2,1.79828543518000292774e+09,2,2,116,1.79828543450913572307e+09,0);
INSERT INTO "tallies" VALUES(3,3,1.79828543518000292774e+09,1,1,15,1.79828543450966262819e+09,0);
INSERT INTO "tallies" VALUES(4,4,1.79828543518000292774e+09,2,2,116,1.79828543450941896438e+09,0);
INSERT INTO "tallies" VALUES(5,5,1.79828543518000292774e+09,2,2,116,1.79828543451000428198e+09,0);
INSERT INTO "tallies" VALUES(6,6,1.79828543518000292774e+09,2,2,116,1.79828543450985980033e+09,0);
INSERT INTO "tallies" VALUES(7,7,1.79828543519222831727e+09,1,1,18,1798285434.51019,0);
INSERT INTO "tallies" VALUES(8,1,1.79828543571472954749e+09,3,3,35,1.79828543527535557747e+09,2);
INSERT INTO "tallies" VALUES(9,3,1.79828543571472954749e+09,0,0,0,NULL,1);
INSERT INTO "tallies" VALUES(10,8,1.79828543589744329449e+09,2,2,116,1.79828543450913572307e+09,2);
INSERT INTO "tallies" VALUES(11,1,1.79828543791594219203e+09,4,4,191,1798285437.89479,2);
CREATE TABLE witnesses (
	id INTEGER NOT NULL, 
	store_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	machine TEXT NOT NULL, 
	mount_point TEXT NOT NULL, 
	volume TEXT NOT NULL, 
	instance TEXT NOT NULL, 
	inode TEXT NOT NULL, 
	birth_ns INTEGER, 
	seen_at FLOAT NOT NULL, 
	remote TEXT, 
	root_commit TEXT, 
	main_checkout TEXT, 
	identified_at FLOAT, 
	found_at TEXT, 
	leads TEXT, 
	searched_at FLOAT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(store_id) REFERENCES stores (id) ON DELETE CASCADE
);
INSERT INTO "witnesses" VALUES(1,1,'/home/ada/w/api','0123456789abcdef','/home','tmpfs:home:/','29a7a47a-df0e-4c6d-be7f-08f66f2c9b5d/2c-af073be0a4f2cb6d','9',1798285434508613671,1.79828543518166637424e+09,NULL,NULL,NULL,1.79828543519744944571e+09,NULL,NULL,NULL);
INSERT INTO "witnesses" VALUES(2,2,'/home/ada/w/old','0123456789abcdef','/home','tmpfs:home:/','29a7a47a-df0e-4c6d-be7f-08f66f2c9b5d/2c-af073be0a4f2cb6d','19',1798285434508996731,1.79828543518210339545e+09,NULL,NULL,NULL,1.7982854351974420547e+09,'/home/ada/w/shop',NULL,1.798285435714170456e+09);
INSERT INTO "witnesses" VALUES(3,3,'/home/ada/w/removed','0123456789abcdef','/home','tmpfs:home:/','29a7a47a-df0e-4c6d-be7f-08f66f2c9b5d/2c-af073be0a4f2cb6d','31',1798285434509582209,1.79828543518230509756e+09,NULL,NULL,NULL,1.79828543519743156431e+09,NULL,NULL,NULL);
INSERT INTO "witnesses" VALUES(4,4,'/home/ada/w/spike','0123456789abcdef','/home','tmpfs:home:/','29a7a47a-df0e-4c6d-be7f-08f66f2c9b5d/2c-af073be0a4f2cb6d','25',1798285434509269898,1.79828543518253874781e+09,NULL,NULL,NULL,1.79828543519738030427e+09,NULL,NULL,1798285435.71418);
INSERT INTO "witnesses" VALUES(5,8,'/home/ada/w/shop','0123456789abcdef','/home','tmpfs:home:/','29a7a47a-df0e-4c6d-be7f-08f66f2c9b5d/2c-af073be0a4f2cb6d','19',1798285434508996731,1.79828543589954280854e+09,NULL,NULL,NULL,1.79828543591905403139e+09,NULL,NULL,NULL);
CREATE INDEX ix_stores_kind ON stores (kind);
CREATE INDEX ix_stores_real_folder ON stores (real_folder);
CREATE INDEX ix_file_events_file ON file_events (store_id, file);
CREATE INDEX ix_spans_store ON spans (store_id, until);
CREATE INDEX ix_tallies_store ON tallies (store_id, at);
CREATE INDEX ix_witnesses_inode ON witnesses (inode);
CREATE INDEX ix_witnesses_store ON witnesses (store_id);
CREATE VIEW v_roots AS SELECT path, remote, problem FROM roots WHERE active ORDER BY id;
CREATE VIEW v_scans AS SELECT id, at FROM scans;
CREATE VIEW v_stores AS 
        SELECT s.id, s.name, r.path AS root, s.kind, s.folder, s.real_folder, s.status, s.reason,
            s.evidence, s.path, s.candidates, s.moved_to, s.detail, s.since,
            CASE s.status WHEN 'ORPHANED' THEN s.orphaned_since END AS orphaned_since,
            s.status = 'ORPHANED' AND s.existing_at IS NULL AS orphaned_at_first_sight,
            s.pinned, s.pin_reason, s.relinked_to,
            s.file_count, s.note_count, s.total_size_bytes, s.modified_at
        FROM stores s JOIN roots r ON r.id = s.root_id WHERE r.active;
CREATE VIEW v_spans AS 
        SELECT p.id, p.store_id, s.name AS store, p.status, p.reason, p.evidence, p.path,
            p.moved_to, p.orphaned_since, p.since, p.until
        FROM spans p JOIN v_stores s ON s.id = p.store_id;
CREATE VIEW v_events AS 
        SELECT e.id, e.store_id, s.name AS store, e.file, e.event, e.at,
            CASE WHEN e.digest IS NOT NULL THEN 'v' || e.id END AS version,
            e.found_by, e.old_file, e.digest, e.size, e.mtime_ns, e.on_purpose
        FROM file_events e JOIN v_stores s ON s.id = e.store_id;
CREATE VIEW v_files AS 
        SELECT f.store_id, s.name AS store, f.path AS file, f.size, f.mtime_ns, f.is_note, f.digest
        FROM files f JOIN v_stores s ON s.id = f.store_id;
CREATE VIEW v_tallies AS 
        SELECT t.id, t.store_id, t.at, t.file_count, t.note_count, t.total_size_bytes,
            t.modified_at, t.changes
        FROM tallies t JOIN v_stores s ON s.id = t.store_id;
CREATE VIEW v_claims AS 
        SELECT s.id AS store_id, s.name AS store, w.path, 'witnessed' AS evidence, w.seen_at,
            w.mount_point, w.remote, w.root_commit
        FROM stores s JOIN witnesses w ON w.store_id = s.id
        UNION ALL
        SELECT s.id, s.name, c.path, 'recorded', NULL, NULL, NULL, NULL
        FROM stores s JOIN roots r ON r.id = s.root_id
        JOIN recorded c ON c.name = coalesce(s.project, s.name)
            AND (c.root_id = r.id OR r.remote);
CREATE VIEW v_launches AS 
        SELECT r.path AS root, l.directory, l.at
        FROM launches l JOIN roots r ON r.id = l.root_id WHERE r.active;
CREATE VIEW v_failing_channels AS
    SELECT channel, count(*) AS waiting, max(attempts) AS attempts, error
    FROM deliveries WHERE attempts > 0 GROUP BY channel;
CREATE UNIQUE INDEX ix_prompts_place ON prompts (session, position, at);
CREATE INDEX ix_authors_is_sought ON authors (is_sought);
CREATE INDEX ix_reviews_store_id ON reviews (store_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('file_events',30);
INSERT INTO "sqlite_sequence" VALUES('operations',2);
COMMIT;
